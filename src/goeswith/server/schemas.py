"""The shapes of requests and answers, which also make the OpenAPI document."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from goeswith.server import policy

Text = Annotated[str, Field(max_length=policy.MAX_TEXT)]
Id = Annotated[str, Field(min_length=1, max_length=policy.MAX_TEXT)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Slot = Literal["top", "bottom", "dress", "outerwear", "shoes", "bag", "accessory"]
Extra = Literal["shoes", "bag", "accessory", "outerwear"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not pass silently


class OneItem(Strict):
    item: Id


class Outfit(Strict):
    item: list[Id] = Field(
        [], max_length=policy.MAX_IDS, description="Repeat it for several items."
    )


class Filtering(Strict):
    exclude: list[Id] = Field([], max_length=policy.MAX_EXCLUDED)
    min_price: Amount | None = None
    max_price: Amount | None = None
    where: list[Text] = Field([], max_length=policy.MAX_FILTERS, description="`column=value`")
    sold_out: bool = Field(False, description="Recommend what is out of stock too.")


class SketchQuery(Outfit):
    slot: Slot | None = Field(None, description="The slot wanted.")
    title: Text | None = Field(None, description="The title of a garment that is not stored.")
    query_slot: Slot | None = Field(None, description="That garment's own slot.")


class MatchQuery(SketchQuery, Filtering):
    k: int = Field(10, ge=1, le=policy.MAX_K, description="How many of each slot.")
    pin: list[Id] = Field([], max_length=policy.MAX_IDS)
    diversity: float = Field(0, ge=0, le=1)


class CompleteQuery(Outfit, Filtering):
    k: int = Field(3, ge=1, le=policy.MAX_LOOKS)
    budget: Amount | None = None
    extra: list[Extra | Literal["none"]] = Field([], max_length=4)


class RateQuery(Outfit, Filtering):
    pass


class SearchQuery(Strict):
    q: Text = Field("", description="Words to find in the public fields.")
    slot: Slot | Literal["other"] | None = None
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(48, ge=1, le=policy.MAX_PAGE)


class Change(Strict):
    id: Id
    title: Text | None = None
    description: Annotated[str, Field(max_length=20 * policy.MAX_TEXT)] | None = None
    category: Text | None = None
    slot: Slot | Literal["other"] | None = None
    color: Text | None = None
    material: Text | None = None
    pattern: Text | None = None
    brand: Text | None = None
    gender: Text | None = None
    age: Text | None = None
    group: Text | None = None
    url: Annotated[str, Field(max_length=4 * policy.MAX_TEXT)] | None = None
    price: Amount | None = None
    in_stock: bool = True
    hidden: bool = False
    photo: Base64Bytes | None = Field(None, description="The photo's bytes in Base64.")


class NewOutfit(Strict):
    items: list[Id] = Field(min_length=2, max_length=policy.MAX_IDS)


class Item(BaseModel):
    id: str
    slot: str
    group: str
    title: str | None
    label: str = Field(description="The title, or a description if there is none.")
    price: float | None
    url: str | None
    in_stock: bool
    has_photo: bool


class Reason(BaseModel):
    kind: Literal["term", "rule", "outfit"]
    name: str
    text: str
    value: float
    share: float
    ids: list[str]


class Scored(BaseModel):
    score: float
    reasons: list[Reason]


class Match(Item, Scored):
    pass


class Matches(BaseModel):
    matches: list[Match]


class Look(Scored):
    ids: list[str]
    items: list[Item]
    price: float | None


class Looks(BaseModel):
    looks: list[Look]


class Rating(Scored):
    percentile: float
    weakest: str
    swap: Match | None
    percentile_after_swap: float | None


class Page(BaseModel):
    items: list[Item]
    total: int


class Shop(BaseModel):
    slots: dict[str, int]
    can_sketch: bool
    notice: str


class Problem(BaseModel):
    detail: str
