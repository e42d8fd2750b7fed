#!/usr/bin/env python3
"""Run `check` just before each commit of fixes.tsv, and show what it says of the resource that the commit mends."""

import argparse
import collections
import csv
import json
import subprocess
import tempfile
from pathlib import Path, PurePosixPath

SUFFIXES = (".tf", ".tfvars", ".json", ".terraform.lock.hcl")


def git(clone: str, *args: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *args], capture_output=True, check=True).stdout


def findings(binary: Path, clone: str, row: dict[str, str]) -> list[dict]:
    """Checks the folder of the file, or for a file under `modules` the folder above that, which has its callers."""
    parts = PurePosixPath(row["file"]).parent.parts
    folder = PurePosixPath(*parts[: parts.index("modules")] if "modules" in parts else parts)
    parent = row["commit"] + "^"
    with tempfile.TemporaryDirectory() as work:
        for name in git(clone, "ls-tree", "-rz", "--name-only", parent, "--", str(folder)).decode().split("\0"):
            if name.endswith(SUFFIXES):
                Path(work, name).parent.mkdir(parents=True, exist_ok=True)
                Path(work, name).write_bytes(git(clone, "cat-file", "blob", f"{parent}:{name}"))
        run = subprocess.run([binary, "check", "--format", "json"], cwd=work, capture_output=True, check=False)
    found = json.loads(run.stdout)["diagnostics"]
    return [
        it for it in found if (it["file"], it["address"]) == (row["file"], row["address"]) and it["rule"] != "syntax"
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: Path(path).resolve(strict=True))
    parser.add_argument("clones", help="the path of each clone, with {owner} and {name} in it")
    args = parser.parse_args()
    counts = collections.Counter()
    with Path(__file__).with_suffix(".tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            owner, name = row["repository"].split("/")
            found = findings(args.binary, args.clones.format(owner=owner, name=name), row)
            print(name, row["commit"][:10], row["address"], *(f"{it['severity']}[{it['rule']}]" for it in found))
            counts["warning" if any(it["severity"] != "hint" for it in found) else "hint" if found else "nothing"] += 1
    print(dict(counts))


if __name__ == "__main__":
    main()
