"""Keyword arguments, named like the command's flags, as fields of a request.

Defaults and checks stay with the service.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd
from google.protobuf.message import Message

from ensig.v1 import spec_pb2

Share = Callable[[Any], spec_pb2.File]

# The flags that do not have their field's name.
PATHS = {
    "controls": "controls.file",
    "synthetic": "controls.source",
    "test_positives": "test.positives",
    "test_controls": "test.controls",
    "motif": "simulation.motifs",
    "learner": "learners",
    "ranker": "rankers",
    "cost": "gapped.settings.cost",
}


def path_of(name: str, message: Message) -> list[str]:
    """The nearest field of that name."""
    if name in PATHS and isinstance(message, spec_pb2.StudySpec):
        return PATHS[name].split(".")
    open_types: list[tuple[list[str], Any]] = [([], message.DESCRIPTOR)]
    for path, kind in open_types:
        for field in kind.fields:
            if field.name == name:
                return [*path, name]
            if field.message_type and field.message_type.name not in ("File", "Input", "Features"):
                open_types.append(([*path, field.name], field.message_type))
    raise TypeError(f"there is no option {name!r}")


def converted(field: Any, value: Any, share: Share) -> Any:
    if field.enum_type:
        names = {one.name.rpartition("_")[2].lower(): one.number for one in field.enum_type.values}
        if value not in names:
            raise ValueError(
                f"{field.name} takes one of {', '.join(list(names)[1:])}, not {value!r}"
            )
        return names[value]
    if not field.message_type:
        return str(value) if field.type == field.TYPE_STRING else value
    if field.message_type.name == "Features":
        try:
            return spec_pb2.Features(file=share(value))
        except FileNotFoundError:
            return spec_pb2.Features(name=str(value))
    return share(value) if field.message_type.name == "File" else value


def as_list(value: Any) -> list[Any]:
    is_one = isinstance(value, str | bytes | pd.DataFrame) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def fill(message: Message, options: Mapping[str, Any], share: Share) -> None:
    for name, value in options.items():
        if value is None:
            continue
        *parents, last = path_of(name, message)
        parent: Any = message
        for step in parents:
            parent = getattr(parent, step)
        field, target = parent.DESCRIPTOR.fields_by_name[last], getattr(parent, last)
        if hasattr(target, "extend"):
            target.extend(converted(field, one, share) for one in as_list(value))
        elif field.message_type:
            target.CopyFrom(converted(field, value, share))
        else:
            setattr(parent, last, converted(field, value, share))
