"""The one call of the plugin protocol that the probe makes, which versions 5 and 6 encode alike."""

from dataclasses import dataclass
from typing import Any

import msgpack
from google.protobuf import descriptor_pb2, message_factory

from .schema import AttrPath, Value

Field = descriptor_pb2.FieldDescriptorProto

METHOD = "PlanResourceChange"
SEVERITY_ERROR = 1
SCALARS = {"string": Field.TYPE_STRING, "bytes": Field.TYPE_BYTES, "int32": Field.TYPE_INT32}
# Only the fields in use, as (name, number, type). A type in brackets is repeated.
FIELDS = {
    "Value": [("msgpack", 1, "bytes")],
    "Step": [("attribute_name", 1, "string")],
    "Path": [("steps", 1, "[Step]")],
    "Diagnostic": [("severity", 1, "int32"), ("attribute", 4, "Path")],
    "Request": [("type_name", 1, "string"), ("prior", 2, "Value"), ("proposed", 3, "Value"), ("config", 4, "Value")],
    "Response": [("requires_replace", 2, "[Path]"), ("diagnostics", 4, "[Diagnostic]")],
}


@dataclass
class Reply:
    replacing: set[AttrPath]
    # The attribute of each error; the empty path where an error names none.
    blamed: set[AttrPath]


def message_classes() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="plan.proto", syntax="proto3")
    for message, fields in FIELDS.items():
        described = file.message_type.add(name=message)
        for name, number, spelling in fields:
            kind = spelling.strip("[]")
            label = Field.LABEL_OPTIONAL if kind == spelling else Field.LABEL_REPEATED
            field = described.field.add(name=name, number=number, label=label)
            field.type = SCALARS.get(kind, Field.TYPE_MESSAGE)
            if kind not in SCALARS:
                field.type_name = f".{kind}"
    return dict(message_factory.GetMessages([file]))


MESSAGES = message_classes()


def encode(type_name: str, prior: Value, proposed: Value, config: Value) -> bytes:
    values = {"prior": prior, "proposed": proposed, "config": config}
    packed = {name: {"msgpack": msgpack.packb(value)} for name, value in values.items()}
    return bytes(MESSAGES["Request"](type_name=type_name, **packed).SerializeToString())


def decode(raw: bytes) -> Reply:
    def names(path: Any) -> AttrPath:
        return tuple(step.attribute_name for step in path.steps if step.attribute_name)

    response = MESSAGES["Response"].FromString(raw)
    return Reply(
        replacing={names(path) for path in response.requires_replace},
        blamed={names(item.attribute) for item in response.diagnostics if item.severity == SEVERITY_ERROR},
    )
