#!/usr/bin/env python3
"""Run `impact` over the history of a repository.

It must never crash, and a commit that only reformats or comments must give no changes. Beside the newest commits that
touch Terraform files, it tries the cosmetic ones among those whose subject suggests it.
"""

import argparse
import collections
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOKEN = re.compile(
    r"""
    (?P<skipped> \#[^\n]* | //[^\n]* | /\*.*?\*/ | \s+ )
    | <<-?(?P<tag>\w+)\r?\n.*?\n\s*(?P=tag)\b
    | "(?:[^"\\\n]|\\.)*"
    | \w+ | .
    """,
    re.DOTALL | re.VERBOSE,
)
COSMETIC_SUBJECT = r"fmt|format|comment|whitespace|lint|indent|typo"


def git(clone: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", clone, *args], capture_output=True, check=True).stdout.decode(errors="replace")


def tokens(clone: Path, blob: str) -> list[str]:
    text = git(clone, "cat-file", "blob", blob) if blob.strip("0") else ""
    return [token[0] for token in TOKEN.finditer(text) if not token["skipped"]]


def is_cosmetic(clone: Path, commit: str) -> bool:
    """Decided from the text alone, and so without the program under test."""
    for line in git(clone, "diff-tree", "-r", "--no-renames", f"{commit}^", commit).splitlines():
        fields, path = line.split("\t", 1)
        old, new = fields.split()[2:4]
        if not (path.endswith(".md") or (path.endswith(".tf") and tokens(clone, old) == tokens(clone, new))):
            return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: Path(path).resolve(strict=True))
    parser.add_argument("repository", help="a local repository; it is cloned, not changed")
    parser.add_argument("--commits", type=int, default=50)
    args = parser.parse_args()

    tally, seconds = collections.Counter(), []
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch)
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", args.repository, clone], check=True)
        log = ["log", "--format=%H", "--no-merges", "--min-parents=1", f"--max-count={args.commits}"]
        newest = git(clone, *log, "--", "*.tf").split()
        suggested = git(clone, *log, "-i", "-E", f"--grep={COSMETIC_SUBJECT}", "--", "*.tf").split()
        cosmetic = {commit for commit in {*newest, *suggested} if is_cosmetic(clone, commit)}
        for commit in dict.fromkeys(newest + sorted(cosmetic)):
            git(clone, "checkout", "--quiet", "--force", commit)
            start = time.monotonic()
            command = [args.binary, "impact", "--base", "HEAD^", "--format", "json"]
            done = subprocess.run(command, cwd=clone, capture_output=True, check=False, timeout=120)
            seconds.append(time.monotonic() - start)
            tally.update(commits=1, cosmetic=int(commit in cosmetic))
            if done.returncode not in (0, 1):
                print(f"{commit}: exit {done.returncode}: {done.stderr.decode(errors='replace')}")
                tally.update(faults=1)
                continue
            report = json.loads(done.stdout)
            tally.update(f"{change['action']}{'' if change['certain'] else '?'}" for change in report["changes"])
            tally.update(f"{finding['severity']} {finding['rule']}" for finding in report["diagnostics"])
            if commit in cosmetic and report["changes"]:
                print(f"{commit}: cosmetic, yet {report['changes'][0]['address']} changes")
                tally.update(faults=1)
    print(dict(sorted(tally.items())), f"median {sorted(seconds)[len(seconds) // 2]:.2f} s, most {max(seconds):.2f} s")
    return int(tally["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
