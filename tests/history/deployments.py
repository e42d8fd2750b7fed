#!/usr/bin/env python3
"""Run `impact` over the commits of a repository that edit variable files or Terragrunt files.

It must never crash, and a clean tree must give no change. It prints each commit that edits more than layout and comments
and still gives "no changes", for a reader to judge, and how many Terragrunt units are fully evaluated.
"""

import argparse
import collections
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from impact import git, tokens

INPUTS = ("*.tfvars", "*.tfvars.json", "*.hcl", ":!*.lock.hcl", ":!*.pkr.hcl")


def run(binary: Path, clone: Path, *args: str) -> dict[str, list[dict[str, object]]]:
    done = subprocess.run([binary, *args, "--format", "json"], cwd=clone, capture_output=True, check=False, timeout=120)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.decode(errors='replace')}")
    report: dict[str, list[dict[str, object]]] = json.loads(done.stdout)
    return report


def edited_inputs(clone: Path, commit: str) -> list[str]:
    lines = git(clone, "diff-tree", "-r", "--no-renames", f"{commit}^", commit, "--", *INPUTS).splitlines()
    edits = (line.split("\t", 1) for line in lines)
    return [path for ids, path in edits if tokens(clone, ids.split()[2]) != tokens(clone, ids.split()[3])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: Path(path).resolve(strict=True))
    parser.add_argument("repository", help="a local repository; it is cloned, not changed")
    parser.add_argument("--commits", type=int, default=50)
    args = parser.parse_args()

    tally: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch)
        subprocess.run(["git", "clone", "--quiet", "--shared", args.repository, clone], check=True)
        clean = run(args.binary, clone, "impact", "--base", "HEAD")
        tally.update(faults=len(clean["changes"]) + len(clean["not_analysed"]))
        for deployment in run(args.binary, clone, "deployments")["deployments"]:
            if "Terragrunt" in str(deployment["found_by"]):
                tally.update(units=1, evaluated=not deployment["problems"], on_disk=bool(deployment["root"]))
        log = ["log", "--format=%H", "--no-merges", "--min-parents=1", f"--max-count={args.commits}"]
        for commit in git(clone, *log, "--", *INPUTS).split():
            git(clone, "checkout", "--quiet", "--force", commit)
            tally.update(commits=1)
            try:
                report = run(args.binary, clone, "impact", "--base", "HEAD^")
            except RuntimeError as error:
                print(f"{commit}: {error}")
                tally.update(faults=1)
                continue
            tally.update(with_changes=bool(report["changes"]), with_not_analysed=bool(report["not_analysed"]))
            if not report["changes"] and not report["not_analysed"] and (paths := edited_inputs(clone, commit)):
                print(f"{commit}: no changes for {', '.join(paths[:3])}")
                tally.update(to_judge=1)
    print(dict(sorted(tally.items())))
    return int(tally["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
