#!/usr/bin/env python3
"""Rename random resources and calls of public repositories, and extract connected groups.

Each module is judged once, after all its refactorings: it must keep `fmt`, have no new finding, and pass the real
`validate` if it did before. The repositories must be clean git work trees, and are reset afterwards.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from impact import git

BLOCK = re.compile(r'^(?:resource "([\w-]+)"|module) "([\w-]+)"', re.MULTILINE)


def run(folder: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=300)


def blocks(repository: Path) -> list[tuple[Path, str]]:
    files = (repository / name for name in git(repository, "ls-files", "-z", "*.tf").split("\0") if name)
    found = ((file, match) for file in files for match in BLOCK.findall(file.read_text(errors="replace")))
    return [(file.parent, f"{kind or 'module'}.{name}") for file, (kind, name) in found]


def group(binary: Path, module: Path, address: str) -> list[str]:
    """A resource and up to four of its neighbours in the module."""
    resources = json.loads(run(module, binary, "graph", "--format", "json").stdout or "{}").get("resources", [])
    edges = [(it["address"], other) for it in resources for other in it["depends_on"]]
    near = {end for edge in edges if address in edge for end in edge if not end.startswith("module.")}
    return [address, *sorted(near - {address})[:4]]


def findings(binary: Path, module: Path) -> Counter[tuple[str, str]]:
    report = json.loads(run(module, binary, "check", "--format", "json").stdout)
    return Counter((it["severity"], it["rule"]) for it in report["diagnostics"])


def unformatted(module: Path) -> set[str]:
    return set(run(module, "terraform", "fmt", "-check", "-recursive").stdout.split())


def is_valid(module: Path) -> bool:
    return all(run(module, "terraform", *args).returncode == 0 for args in (["init", "-backend=false"], ["validate"]))


def has_remote_call(module: Path) -> bool:
    """`init` would download it. Local modules are followed."""
    text = "\n".join(file.read_text(errors="replace") for file in module.glob("*.tf"))
    calls = re.findall(r'^module\s[^\n]*\n(?:[^}][^\n]*\n|\n)*?\s*source\s*=\s*"([^"]*)"', text, re.MULTILINE)
    is_whole = len(calls) == len(re.findall(r"^\s*module\s+\S+\s*{", text, re.MULTILINE))
    return not is_whole or any(not source.startswith(".") or has_remote_call(module / source) for source in calls)


def reset(module: Path) -> None:
    top = Path(git(module, "rev-parse", "--show-toplevel").strip())
    git(top, "checkout", "--quiet", ".")
    git(top, "clean", "-fdxq")


def try_module(binary: Path, module: Path, requests: list[list[str]]) -> Counter[str]:
    tally: Counter[str] = Counter()
    found, untidy = findings(binary, module), unformatted(module)
    for request in requests:
        done = run(module, binary, "refactor", *request)
        outcome = {0: "done", 2: "refused"}.get(done.returncode, "fault")
        tally[f"{request[0]}: {outcome}"] += 1
        if done.returncode:
            print(module, *request, outcome, done.stderr.strip(), sep="\t", flush=True)
    written = tally["rename: done"] + tally["extract: done"]
    faults = [f"new finding {rule}" for _, rule in findings(binary, module) - found]
    faults += [f"fmt of {name}" for name in unformatted(module) - untidy if not untidy]
    is_offline = written > 0 and not has_remote_call(module)
    passes = is_offline and is_valid(module)
    reset(module)
    if is_offline and not passes and is_valid(module):
        faults.append("validate")
    reset(module)
    for fault in faults:
        print(module, requests, fault, sep="\t", flush=True)
    return tally + Counter({"results validated": written * passes, "module: fault": bool(faults)})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: Path(path).resolve(strict=True))
    parser.add_argument("repositories", nargs="+", type=lambda path: Path(path).resolve(strict=True))
    args = parser.parse_args()

    candidates = sorted({block for repository in args.repositories for block in blocks(repository)})
    random.Random(1).shuffle(candidates)
    requests: defaultdict[Path, list[list[str]]] = defaultdict(list)
    for module, address in candidates[500:]:
        if len(requests) == 100:
            break
        if module not in requests and len(members := group(args.binary, module, address)) > 1:
            requests[module].append(["extract", *members, "--into", "extracted"])
    for module, address in candidates[:500]:
        new = f"{address}_renamed"
        later = [[new if word == address else word for word in request] for request in requests[module]]
        requests[module] = [["rename", address, new], *later]
    tally = sum((try_module(args.binary, *entry) for entry in requests.items()), Counter())
    print(dict(sorted(tally.items())))
    return int(any(name.endswith("fault") for name in tally))


if __name__ == "__main__":
    sys.exit(main())
