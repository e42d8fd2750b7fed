"""A resource type's schema, from `terraform providers schema -json`, and values that fit it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import msgpack

AttrPath = tuple[str, ...]
Json = Any
Value = Any
# "a" and "b" are known values that differ at every leaf. "null" keeps blocks but empties them; "absent" drops them.
Variant = Literal["a", "b", "unknown", "null", "absent"]

UNKNOWN = msgpack.ExtType(0, b"\0")
MAX_PATHS = 1500
MAX_DEPTH = 12
# Computed attributes that report a replacement on behalf of an argument.
PROXIES = {"effective_labels": "labels", "effective_annotations": "annotations"}


def value_type(attribute: Json) -> Json:
    if "type" in attribute:
        return attribute["type"]
    nested = attribute["nested_type"]
    item = ["object", {name: value_type(inner) for name, inner in nested["attributes"].items()}]
    return item if nested["nesting_mode"] == "single" else [nested["nesting_mode"], item]


def sample(kind: Json, variant: Variant) -> Value:
    if variant not in ("a", "b"):
        return UNKNOWN if variant == "unknown" else None
    first = variant == "a"
    match kind:
        case "string":
            return "alpha" if first else "bravo"
        case "number":
            return 10 if first else 20
        case "bool":
            return first
        case "dynamic":
            return [b'"string"', sample("string", variant)]
        case ["object", members]:
            return {name: sample(inner, variant) for name, inner in members.items()}
        case ["map", item]:
            return {"key": sample(item, variant)}
        case ["tuple", items]:
            return [sample(item, variant) for item in items]
        case _:
            return [sample(kind[1], variant)]


@dataclass
class Attribute:
    type: Json
    required: bool
    settable: bool

    @staticmethod
    def read(json: Json) -> Attribute:
        required = json.get("required", False)
        settable = (required or json.get("optional", False)) and not json.get("write_only", False)
        return Attribute(value_type(json), required, settable)


@dataclass
class Block:
    nesting: str
    required: bool
    attributes: dict[str, Attribute]
    blocks: dict[str, Block]

    @staticmethod
    def read(json: Json) -> Block:
        body = json["block"]
        return Block(
            json.get("nesting_mode", "single"),
            json.get("min_items", 0) > 0,
            {name: Attribute.read(inner) for name, inner in body.get("attributes", {}).items()},
            {name: Block.read(inner) for name, inner in body.get("block_types", {}).items()},
        )

    def walk(self, depth: int, at: AttrPath = ()) -> Iterator[tuple[AttrPath, bool]]:
        """Yield everything that a configuration can set, and whether it is a block."""
        for name, attribute in self.attributes.items():
            if attribute.settable and (*at, name) != ("id",):
                yield (*at, name), False
        for name, block in self.blocks.items():
            if (*at, name) != ("timeouts",) and depth > 0:
                yield (*at, name), True
                yield from block.walk(depth - 1, (*at, name))

    def build(
        self, leaf: Callable[[AttrPath, Json], Value], present: Callable[[AttrPath], bool], at: AttrPath = ()
    ) -> dict[str, Value]:
        """An object with one item in each block that is present."""
        value = {name: leaf((*at, name), attribute.type) for name, attribute in self.attributes.items()}
        for name, block in self.blocks.items():
            path = (*at, name)
            items = [block.build(leaf, present, path)] if present(path) or block.nesting == "group" else []
            if block.nesting in ("list", "set"):
                value[name] = items
            elif block.nesting == "map":
                value[name] = {"key": items[0]} if items else {}
            else:
                value[name] = items[0] if items else None
        return value


class Resource:
    """A resource type, and the paths in it that are probed."""

    def __init__(self, name: str, json: Json) -> None:
        self.name = name
        self.schema = Block.read(json)
        self.is_block = dict(self.schema.walk(0))
        self.truncated = False
        for depth in range(1, MAX_DEPTH + 1):
            deeper = dict(self.schema.walk(depth))
            if len(deeper) > MAX_PATHS:
                self.truncated = True
                break
            self.is_block = deeper

    def owners(self, reported: set[AttrPath]) -> set[AttrPath]:
        """Cut each reported path back to the argument that contains it."""
        owners = set()
        for steps in reported:
            path = tuple(PROXIES.get(step, step) for step in steps)
            starts = (path[:length] for length in range(1, len(path)))
            owners.add(next((start for start in starts if self.is_block.get(start) is False), path))
        return owners


@dataclass
class Facts:
    coverage: Literal["full", "partial", "none"]
    forces: dict[AttrPath, Literal["always", "conditional"]]
