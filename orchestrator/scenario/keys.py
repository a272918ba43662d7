"""Dotted keys: setting them, and saying what is wrong with one."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from orchestrator.errors import InputError, choices, closest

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
_ABOUT_A_LIST = ("list_type", "missing")


class KeyFault(Exception):  # noqa: N818
    """A key is wrong. Whoever catches this knows the file."""

    def __init__(self, key: str, complaint: str) -> None:
        super().__init__(f"{key}: {complaint}")
        self.key, self.complaint = key, complaint


def split_assignment(text: str, option: str, example: str = "network.peers=50") -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{option} {text}: expected KEY=VALUE, such as {example}")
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


def validated[Model: BaseModel](model: type[Model], data: Mapping[str, Any], prefix: str = "") -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling says more.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise _explain(model, first, prefix) from None


def dotted_keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield prefix + name
        for table in _tables(field.annotation):
            yield from dotted_keys(table, f"{prefix}{name}{'.' if table is field.annotation else '.0.'}")


def _explain(model: type[BaseModel], error: ErrorDetails, prefix: str) -> KeyFault:
    path, everywhere = [prefix] if prefix else [], dotted_keys(model)
    for part in error["loc"]:
        path.append(str(part))
        if isinstance(part, int):
            continue
        if part not in model.model_fields:
            return KeyFault(".".join(path), f"unknown key; {choices(part, model.model_fields, everywhere)}")
        tables = _tables(model.model_fields[part].annotation)
        if not tables or (error["type"] in _ABOUT_A_LIST and part == error["loc"][-1]):
            return KeyFault(".".join(path), _refusal(error, model.model_json_schema()["properties"][part]))
        model = tables[0]
    complaint = (
        "must be a table" if error["type"] == "model_type" else error["msg"].removeprefix("Value error, ")
    )
    return KeyFault(".".join(path), complaint)


def _refusal(error: ErrorDetails, schema: dict[str, Any]) -> str:
    """A table or a list is not quoted, as it may hold a token."""
    value, own_rule = error["input"], error["type"] == "value_error"
    allowed = error["msg"].removeprefix("Value error, ") if own_rule else _describe(schema)
    if error["type"] == "missing":
        return f"it is missing. Allowed: {allowed}"
    guess = isinstance(value, str) and _guess(value, schema)
    given = "a table" if isinstance(value, dict) else "this list" if isinstance(value, list) else repr(value)
    return f"{given} is not allowed{f'; did you mean {guess}?' if guess else '.'} Allowed: {allowed}"


def _guess(text: str, schema: dict[str, Any]) -> str | None:
    if schema.get("type") != "string" and not isinstance(parse_value("", text.lower()), str):
        return f"{text.lower()}, with no quotes"
    return closest(text, (str(name) for option in schema.get("anyOf", [schema]) for name in _named(option)))


def _named(schema: dict[str, Any]) -> list[Any]:
    return [schema["const"]] if "const" in schema else schema.get("enum", [])


def _tables(annotation: Any) -> list[type[BaseModel]]:
    kinds = (annotation, *get_args(annotation))
    return [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)]


def _describe(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return "; or ".join(_describe(option) for option in schema["anyOf"] if option.get("type") != "null")
    if names := _named(schema):
        return ", ".join(map(str, names))
    bounds = " and ".join(f"{words} {schema[bound]}" for bound, words in _BOUNDS.items() if bound in schema)
    if "maxLength" in schema:
        bounds = f"of {schema.get('minLength', 0)} to {schema['maxLength']} characters"
    return ", ".join(filter(None, [_TYPES.get(schema.get("type", ""), "a table"), bounds]))
