"""Prints a provider's force-new facts in the form that `cargo xtask load` reads."""

import argparse
import json
import re
import tempfile
from pathlib import Path

from .passes import Passes, Pins
from .plugin import Plugin
from .schema import UNKNOWN, Facts, Resource
from .tripwire import Tripwire

FUTURE = "2999-01-01T00:00:00Z"
# Values that keep a provider's plan hooks from reading its settings or refusing the prior state.
PINS: dict[str, Pins] = {
    "aws": {("tags",): (None, UNKNOWN), ("tags_all",): (None, None), ("region",): ("us-east-1", "us-east-1")},
    "time": {("id",): (FUTURE, FUTURE), ("rotation_rfc3339",): (FUTURE, FUTURE)},
}
# A framework type with this argument always crashes in its resource-level hook.
TRIPWIRE_ARGUMENTS = {"aws": "region"}


def probe(provider: str, plugin: Plugin, resource: Resource) -> Facts:
    attributes = resource.schema.attributes
    # The older SDK gives every type a settable id; the framework does not.
    is_framework = "id" not in attributes or not attributes["id"].settable
    if is_framework and TRIPWIRE_ARGUMENTS.get(provider) in attributes:
        return Tripwire(plugin, resource).run()
    return Passes(plugin, resource, PINS.get(provider, {})).run()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m probe", description=__doc__)
    parser.add_argument("provider", help="its short name, such as aws")
    parser.add_argument("binary", type=Path)
    parser.add_argument("schemas", type=Path, help="the output of `terraform providers schema -json`")
    parser.add_argument("--types", default=".*", help="a regular expression for the types to probe")
    arguments = parser.parse_args()
    providers = json.loads(arguments.schemas.read_bytes())["provider_schemas"]
    schemas = providers[f"registry.terraform.io/hashicorp/{arguments.provider}"]["resource_schemas"]
    with tempfile.TemporaryDirectory() as scratch:
        plugin = Plugin(arguments.binary.resolve(), Path(scratch))
        try:
            for name in sorted(name for name in schemas if re.fullmatch(arguments.types, name)):
                facts = probe(arguments.provider, plugin, Resource(name, schemas[name]))
                print(name, "*", facts.coverage, "probe", sep="\t")
                for path, verdict in sorted(facts.forces.items()):
                    print(name, ".".join(path), verdict, "probe", sep="\t")
        finally:
            plugin.stop()


if __name__ == "__main__":
    main()
