"""Text and TOML, as people save and type them. A fault is a ValueError."""

import re
import tomllib
from collections.abc import Container
from typing import Any

_SLIPS = {  # in the line at which TOML stops
    r"[\u2018-\u201e]": "Use straight quotes",
    r"[\u00a0\u200b\u202f\ufeff]": "The line has a no-break or invisible space",
    r"=\s*[+-]?\d+,\d": "A number has a decimal point, and no commas",
    r"=\s*(?i:true|false)\b": "Write true and false in lower case",
    r'"[^"]*\\': "Put a path with backslashes in single quotes, or use /",
    r"^\s*[\w.-]+\s*:": "Write KEY = VALUE",
    r"=\s*[A-Za-z/]": "Text needs quotes",
}


def decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text. Save it as UTF-8") from None


def read_toml(content: bytes) -> dict[str, Any]:
    """A message never quotes the file, which may hold a token."""
    lines = re.split("\r\n?|\n", decoded(content))
    try:
        return tomllib.loads("\n".join([*lines, ""]))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = lines[int(place[1]) - 1] if place and "overwrite" not in str(error) else ""
        advice = next((f". {text}" for slip, text in _SLIPS.items() if re.search(slip, line)), "")
        raise ValueError(f"{error}{advice}") from None


def lower_keys(value: Any, exact: Container[str] = ()) -> Any:
    """A copy with every key in lower case, but for the `exact` ones and all that is under them."""
    if isinstance(value, list):
        return [lower_keys(entry, exact) for entry in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, entry in value.items():
        name = key if key in exact else key.lower()
        if name in table:
            raise ValueError(f"{name} is given twice, in different letter case")
        table[name] = entry if key in exact else lower_keys(entry, exact)
    return table
