"""What every platform's API does."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from goeswith.catalog.tables import Table
from goeswith.errors import ShopError
from goeswith.platforms.links import Product, Rewrite
from goeswith.platforms.orders import Order

T = TypeVar("T")


def secret(variable: str) -> str:
    """Credentials come from the environment alone, each time that they are needed."""
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise ShopError(f"{variable} holds characters that no key has: copy it again")
    return value


def checked(kind: type[T], answer: Any) -> T:
    """An API's answer, or part of one, as JSON text or as what that parses to."""
    adapter = TypeAdapter(kind)
    try:
        if isinstance(answer, bytes):
            return adapter.validate_json(answer)
        return adapter.validate_python(answer)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its body"
        raise ShopError(f"the answer is not what the API gives ({place}: {first['msg']})") from None


class Shape(BaseModel):
    """Part of an API's answer."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Storefront(ABC):
    """What anyone may read."""

    @abstractmethod
    def products(self, problems: list[str]) -> Table:
        """Every product, in the columns of the platform's export, so that one reader reads both."""


class Admin(Storefront):
    """What the merchant's credentials open."""

    batch: ClassVar[int]  # products in one write

    @abstractmethod
    def orders(self, since: datetime | None, problems: list[str]) -> Iterator[Order]:
        """The orders that changed since then, the newest first."""

    @abstractmethod
    def links(self) -> list[Product]: ...

    @abstractmethod
    def write(self, rewrites: Sequence[Rewrite]) -> dict[str, str]:
        """Set these links, and nothing else. Gives the cause of each refusal, by product id."""
