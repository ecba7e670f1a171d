"""Check users' values with pydantic, and say what is wrong in one sentence."""

import difflib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from goeswith.errors import GoeswithError

if TYPE_CHECKING:
    from pydantic import BaseModel


def validate(model: type["BaseModel"], values: Mapping[str, Any], noun: str) -> dict[str, Any]:
    """The given values in their proper types. `noun` is what a key is called, such as "field"."""
    from pydantic import ValidationError

    try:
        return model.model_validate(dict(values)).model_dump(exclude_unset=True)
    except ValidationError as error:
        mistake = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    name = str(mistake["loc"][0])
    if mistake["type"] == "extra_forbidden":
        raise unknown(noun, name, model.model_fields)
    if mistake["type"] == "missing":
        raise GoeswithError(f"The {noun} {name} is missing: add it.")
    remedy = mistake["msg"].replace("Input", "it", 1).replace("String", "it", 1)
    raise GoeswithError(f"{name} cannot be {values[name]!r:.80}: {remedy}.")


def unknown(noun: str, name: str, known: Iterable[str]) -> GoeswithError:
    known = list(known)
    close = difflib.get_close_matches(name, known, 1)
    remedy = f"did you mean {close[0]}?" if close else f"use one of {', '.join(known[:24])}."
    return GoeswithError(f"There is no {noun} {name!r}: {remedy}")
