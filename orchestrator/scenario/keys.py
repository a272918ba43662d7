"""Dotted keys: setting them, and saying what is wrong with one."""

import tomllib
from collections.abc import Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from orchestrator.errors import InputError, choices

Model = TypeVar("Model", bound=BaseModel)

_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "under",
}
_TYPES = {
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "text",
    "array": "a list, as in [[double brackets]] for tables",
}


class KeyFault(Exception):  # noqa: N818
    """A key is wrong. Whoever catches this knows the file."""

    def __init__(self, key: str, complaint: str) -> None:
        super().__init__(f"{key}: {complaint}")
        self.key, self.complaint = key, complaint


def split_assignment(text: str, option: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{option} {text}: expected KEY=VALUE, such as network.peers=50")
    return key.strip(), value.strip()


def parse_value(key: str, text: str) -> Any:
    """A value as TOML reads it. Text needs no quotes."""
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
    return text if key == "name" and not isinstance(value, str) else value


def assign(data: dict[str, Any], key: str, value: Any) -> None:
    """Set a dotted key. An index one past the end of a list adds an entry."""
    parts = key.split(".")
    holder: Any = data
    for depth, part in enumerate(parts):
        where, last = ".".join(parts[:depth]), depth == len(parts) - 1
        child = value if last else [] if parts[: depth + 1] in (["attacks"], ["faults"]) else {}
        if isinstance(holder, list):
            if not part.isdecimal() or int(part) > len(holder):
                raise KeyFault(key, f"{where} is a list; a number from 0 to {len(holder)} must follow it")
            if last or int(part) == len(holder):
                holder[int(part) : int(part) + 1] = [child]
            holder = holder[int(part)]
        elif isinstance(holder, dict):
            holder[part] = child if last else holder.get(part, child)
            holder = holder[part]
        else:
            raise KeyFault(key, f"{where} is a value, and has no keys")


def validated(model: type[Model], data: Mapping[str, Any], prefix: str = "") -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _explain(model, error.errors()[0], prefix) from None


def _explain(model: type[BaseModel], error: ErrorDetails, prefix: str) -> KeyFault:
    path = [prefix] if prefix else []
    for part in error["loc"]:
        path.append(str(part))
        if isinstance(part, int):
            continue
        if part not in model.model_fields:
            return KeyFault(".".join(path), f"unknown key; {choices(part, model.model_fields)}")
        annotation = model.model_fields[part].annotation
        tables: list[Any] = [kind for kind in (annotation, *get_args(annotation)) if _is_table(kind)]
        if not tables or (error["type"] == "list_type" and part == error["loc"][-1]):
            allowed = _describe(model.model_json_schema()["properties"][part])
            reason = error["msg"].removeprefix("Value error, ") if error["type"] == "value_error" else allowed
            return KeyFault(".".join(path), f"{error['input']!r} is not allowed. Allowed: {reason}")
        model = tables[0]
    complaint = (
        "must be a table" if error["type"] == "model_type" else error["msg"].removeprefix("Value error, ")
    )
    return KeyFault(".".join(path), complaint)


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _describe(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return "; or ".join(_describe(option) for option in schema["anyOf"] if option.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(map(str, schema.get("enum") or [schema["const"]]))
    bounds = " and ".join(f"{words} {schema[bound]}" for bound, words in _BOUNDS.items() if bound in schema)
    if "maxLength" in schema:
        bounds = f"of {schema.get('minLength', 0)} to {schema['maxLength']} characters"
    return ", ".join(filter(None, [_TYPES.get(schema.get("type", ""), "a table"), bounds]))
