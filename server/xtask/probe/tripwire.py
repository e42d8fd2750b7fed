"""The method for framework types whose resource-level plan hook needs a configured provider.

The framework visits attributes in random order, then blocks, stops at the first invalid value and still returns the
replacements found so far. One invalid prior value therefore keeps the hook from running.
"""

from contextlib import suppress
from dataclasses import dataclass, field

from .plugin import CrashedError, Plugin
from .schema import UNKNOWN, AttrPath, Facts, Json, Resource, Value, sample

ROUNDS = 12
WIRES = 2


@dataclass
class Tripwire:
    plugin: Plugin
    resource: Resource
    rejected: set[AttrPath] = field(default_factory=set)

    def run(self) -> Facts:
        forced: set[AttrPath] = set()
        with suppress(CrashedError):
            for _ in range(ROUNDS):
                self.attempt(None)
            # Deepest first: a wire inside a block lets every attribute be seen.
            for wire in sorted(self.rejected, key=lambda path: (-len(path), path))[:WIRES]:
                for _ in range(ROUNDS):
                    forced |= self.attempt(wire)
        forced &= self.resource.is_block.keys()
        return Facts("partial" if forced else "none", dict.fromkeys(forced, "always"))

    def attempt(self, wire: AttrPath | None) -> set[AttrPath]:
        """The paths seen to force replacement when the prior value of `wire`, or else of every path, is invalid."""
        paths = self.resource.is_block

        def old(path: AttrPath, kind: Json) -> Value:
            if wire not in (None, path):
                return sample(kind, "a") if path in paths and path not in self.rejected else None
            # A fraction for an integer, a duplicate in a set, or a word that is in no enumeration.
            if kind == "number":
                return 1.5
            return sample(kind, "a") * 2 if kind[0] == "set" else sample(kind, "a")

        def new(path: AttrPath, kind: Json) -> Value:
            if path not in paths:
                return None
            return UNKNOWN if path in self.rejected else sample(kind, "b")

        prior = self.resource.schema.build(old, paths.__contains__)
        config = self.resource.schema.build(new, paths.__contains__)
        reply = self.plugin.plan(self.resource.name, prior, config, config)
        self.rejected |= self.resource.owners(reply.blamed) - {()}
        return self.resource.owners(reply.replacing)
