#!/usr/bin/env python3
"""Counts how definite `impact` is on real commits.

usage: measure.py BINARY COMMITS.tsv CLONES REPORTS

COMMITS.tsv has a header, then a GitHub repository and a commit on each line. CLONES holds a clone of each repository,
named OWNER+NAME, whose files this script changes. Each commit is compared with its first parent, with no configuration
and no `fetch`. Its report is kept in REPORTS, to be read beside the diff.
"""
import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path


def kind(report: dict) -> str:
    doubted = {change["action"] for change in report["changes"] if not change["certain"]}
    if doubted & {"replace", "destroy"}:
        return "may replace or destroy"
    if report["not_analysed"]:
        return "something not analysed"
    if doubted:
        return "may create or update"
    return "definite changes" if report["changes"] else "definitely no change"


def main() -> None:
    binary, commits, clones, reports = (Path(argument).resolve() for argument in sys.argv[1:])
    reports.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    for row in csv.DictReader(commits.read_text().splitlines(), delimiter="\t"):
        name, commit = row["repository"].replace("/", "+"), row["commit"]
        clone = clones / name
        subprocess.run(["git", "checkout", "--quiet", "--force", "--detach", commit], cwd=clone, check=True)
        command = [binary, "impact", "--base", "HEAD^", "--format", "json"]
        done = subprocess.run(command, cwd=clone, capture_output=True, text=True, check=False)
        verdict = kind(json.loads(done.stdout)) if done.returncode in (0, 1) else "could not run"
        (reports / f"{name}@{commit[:10]}.json").write_text(done.stdout or json.dumps({"error": done.stderr}))
        counts[verdict] += 1
        print(name, commit[:10], verdict, sep="\t", flush=True)
    for verdict, count in counts.most_common():
        print(count, verdict, sep="\t")


if __name__ == "__main__":
    main()
