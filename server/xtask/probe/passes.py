"""The usual method: change every argument at once, since a plan lists all those that force replacement."""

from dataclasses import dataclass, field

from .plugin import CrashedError, Plugin
from .schema import UNKNOWN, AttrPath, Facts, Json, Resource, Value, Variant, sample

# The value of an argument in the prior state and in the configuration, held through every plan.
Pins = dict[AttrPath, tuple[Value, Value]]
Verdicts = dict[AttrPath, bool]

CALLS_PER_PASS = 40
CALLS_PER_LEAF = 2
PASSES: dict[str, tuple[Variant, Variant]] = {
    "change": ("a", "b"),
    "revert": ("b", "a"),
    "set": ("null", "a"),
    "add known": ("absent", "a"),
    "unknown": ("a", "unknown"),
    "add": ("absent", "unknown"),
}
KNOWN_PASSES = ("change", "revert", "set")
ARGUMENT_PASSES = (*KNOWN_PASSES, "unknown", "add")
# The first to answer decides a block. Unknown values come first, but some plan hooks crash on them.
BLOCK_PASSES = ("add", "add known")


@dataclass
class Passes:
    plugin: Plugin
    resource: Resource
    pins: Pins
    # Arguments whose sample values the provider refused; they go from null to unknown instead.
    rejected: set[AttrPath] = field(default_factory=set)
    crashed: bool = False
    calls_left: int = 0

    def run(self) -> Facts:
        names = sorted({path[0] for path in self.resource.is_block})
        votes = {}
        for label, (old, new) in PASSES.items():
            self.calls_left = CALLS_PER_PASS
            votes[label] = self.bisect(old, new, names)
        self.split_whole_blocks(votes)
        return self.tally(votes)

    def bisect(self, old: Variant, new: Variant, names: list[str]) -> Verdicts:
        """Change the top-level `names`, halving them whenever the provider objects."""
        group = set(names)
        forced = self.plan(old, new, group)
        if forced is not None:
            return {path: path in forced for path in self.resource.is_block if path[0] in group}
        if len(names) < 2 or self.calls_left <= 0 or self.crashed:
            return {}
        half = len(names) // 2
        return self.bisect(old, new, names[:half]) | self.bisect(old, new, names[half:])

    def split_whole_blocks(self, votes: dict[str, Verdicts]) -> None:
        """Sets and framework blocks are reported whole, so try their leaves singly."""
        whole = {path for path, forced in votes["change"].items() if forced and self.resource.is_block[path]}
        for path, is_block in self.resource.is_block.items():
            parents = {path[:length] for length in range(1, len(path))}
            if is_block or not parents & whole:
                continue
            self.calls_left = CALLS_PER_LEAF
            forced = self.plan("a", "b", {path[0]}, only=path)
            for verdicts in votes.values():
                verdicts.pop(path, None)
            if forced is not None:
                votes["change"][path] = bool(forced & (parents | {path}))

    def tally(self, votes: dict[str, Verdicts]) -> Facts:
        def answers(path: AttrPath, labels: tuple[str, ...]) -> list[bool]:
            return [votes[label][path] for label in labels if path in votes[label]]

        facts = Facts("partial" if self.resource.truncated else "full", {})
        for path, is_block in self.resource.is_block.items():
            if is_block:
                known = every = answers(path, BLOCK_PASSES)[:1]
            else:
                known, every = answers(path, KNOWN_PASSES), answers(path, ARGUMENT_PASSES)
            if not known:
                facts.coverage = "partial"
            if any(every):
                facts.forces[path] = "always" if all(known or every) else "conditional"
        if self.resource.is_block and not any(votes.values()):
            facts.coverage = "none"
        return facts

    def plan(self, old: Variant, new: Variant, group: set[str], only: AttrPath | None = None) -> set[AttrPath] | None:
        """The paths that force replacement when `group`, or `only` that leaf, changes. None if no plan succeeds."""
        while not self.crashed and self.calls_left > 0:
            self.calls_left -= 1
            prior = self.side(old, group, only, is_prior=True)
            config = self.side(new, group, only, is_prior=False)
            proposed = dict(config)
            if "id" in prior and ("id",) not in self.pins:
                prior["id"] = proposed["id"] = "probe"
            try:
                reply = self.plugin.plan(self.resource.name, prior, proposed, config)
            except CrashedError:
                self.crashed = True
                break
            if not reply.blamed:
                return self.resource.owners(reply.replacing)
            blamed = {path for path in self.resource.owners(reply.blamed) if self.resource.is_block.get(path) is False}
            if blamed <= self.rejected:
                break
            self.rejected |= blamed
        return None

    def side(self, variant: Variant, group: set[str], only: AttrPath | None, *, is_prior: bool) -> dict[str, Value]:
        """One side of a plan. Outside `group`, required arguments hold still and optional ones are left out."""
        schema, paths = self.resource.schema, self.resource.is_block
        still = {name for name, attribute in schema.attributes.items() if attribute.required}
        still = (still | {name for name, block in schema.blocks.items() if block.required}) - group

        def leaf(path: AttrPath, kind: Json) -> Value:
            if path in self.pins:
                return self.pins[path][0 if is_prior else 1]
            if path not in paths or (path[0] not in group and path[0] not in still):
                return None
            holds = path[0] in still or only not in (None, path)
            if path in self.rejected:
                return None if is_prior or holds else UNKNOWN
            return sample(kind, "a" if holds else variant)

        def present(path: AttrPath) -> bool:
            changing = path[0] in group and variant != "absent"
            return path in paths and path not in self.pins and (changing or path[0] in still)

        return schema.build(leaf, present)
