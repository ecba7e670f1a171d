"""The shapes of requests and answers, which also make the OpenAPI document."""

from typing import Annotated, Any, Literal

from fastapi import UploadFile
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, create_model

from goeswith.catalog.fields import FIELDS, edit_model
from goeswith.catalog.slots import ALL_SLOTS, SLOTS
from goeswith.models.registry import DEFAULT_MODEL
from goeswith.pipeline.queries import Guess
from goeswith.ranking.looks import EXTRAS
from goeswith.server import policy

Text = Annotated[str, Field(max_length=policy.MAX_TEXT)]
Id = Annotated[str, Field(min_length=1, max_length=policy.MAX_TEXT)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Slot = Literal[SLOTS]  # type: ignore[valid-type]
AnySlot = Literal[ALL_SLOTS]  # type: ignore[valid-type]
Extra = Literal[(*EXTRAS, "none")]  # type: ignore[valid-type]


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
    where: list[Text] = Field(
        [],
        max_length=policy.MAX_FILTERS,
        description="Such as `brand=Acme`, `color!=red` or `price<50`.",
    )
    size: list[Text] = Field(
        [], max_length=policy.MAX_FILTERS, description="Such as `M` or `shoes=38`."
    )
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
    temperature: float | None = Field(None, allow_inf_nan=False, description="In degrees Celsius.")
    occasion: Text | None = Field(None, description="Such as work, evening, sport or beach.")
    extra: list[Extra] = Field([], max_length=4)


class RateQuery(Outfit, Filtering):
    pass


class Paging(Strict):
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(48, ge=1, le=policy.MAX_PAGE)


class SearchQuery(Paging):
    q: Text = Field("", description="Words to find in the public fields.")
    slot: AnySlot | None = None


class ScoresQuery(Strict):
    queries: list[Id | Annotated[list[Id], Field(max_length=policy.MAX_IDS)]] = Field(
        max_length=policy.MAX_K, description="Each is an id, or ids whose scores are averaged."
    )
    candidates: list[Id] = Field(max_length=policy.MAX_CANDIDATES)


class ExportQuery(Filtering):
    format: Text = Field("csv", description="csv, jsonl, parquet, shopify or woocommerce.")
    k: int = Field(10, ge=1, le=policy.MAX_K)
    slot: list[Slot] = []
    spread: Amount = 0.5
    replace_links: bool = False


class ItemFields(edit_model()):  # type: ignore[misc]
    id: Id
    photo: Base64Bytes | None = Field(None, description="The photo's bytes in Base64.")


class Reset(Strict):
    id: Id
    field: Text | None = Field(None, description="By default, all of them.")


class Changed(BaseModel):
    id: str = Field(description="The name that was asked for.")
    ids: list[str] = Field(description="The items that changed.")
    fields: list[str]


class Retraining(Strict):
    outfits: UploadFile | None = None
    rules: list[UploadFile] = []
    sketches: bool | None = None
    set: list[Text] = Field([], description="A model's setting, as `name=value`.")


class CatalogUpload(Strict):
    catalog: UploadFile
    photos: list[UploadFile] = Field([], description="Matched to `image` by their file names.")


class Updating(CatalogUpload):
    allow_drop: bool = False


class Training(CatalogUpload, Retraining):
    model: Text = DEFAULT_MODEL
    seed: int = Field(0, ge=0, le=2**31)
    column: list[Text] = Field([], description="One of your headers, as `ours=yours`.")
    vocabulary: UploadFile | None = None


class NewOutfit(Strict):
    items: list[Id] = Field(min_length=2, max_length=policy.MAX_IDS)


class ItemBase(BaseModel):
    id: str
    label: str = Field(description="The title, or a description if there is none.")
    has_photo: bool


_public: dict[str, Any] = {
    field.name: (field.kind | None, Field(description=field.description))
    for field in FIELDS
    if field.public and field.name not in ItemBase.model_fields
}
Item: Any = create_model("Item", __base__=ItemBase, **_public)


class Reason(BaseModel):
    kind: str
    name: str
    text: str
    value: float
    share: float
    ids: list[str]


class Scored(BaseModel):
    score: float
    reasons: list[Reason]


class Match(Item, Scored):  # type: ignore[misc]
    pass


class Matches(BaseModel):
    matches: list[Match]
    guesses: list[Guess] = Field(description="What the photo or the title was taken to be.")


class Look(Scored):
    ids: list[str]
    items: list[Item]
    price: float | None
    missing: list[str]


class Looks(BaseModel):
    looks: list[Look]


class Rating(Scored):
    percentile: float
    weakest: str
    swap: Match | None
    percentile_after_swap: float | None
    missing: list[str]
    clashes: list[Reason]
    guesses: list[Guess] = Field([], description="The pieces that were found in the photos.")


class Scores(BaseModel):
    scores: list[list[float]]


class Page(BaseModel):
    items: list[Item]
    total: int


class Shop(BaseModel):
    slots: dict[str, int]
    clashes: dict[str, list[str]] = Field(description="The slots that each is not worn with.")
    can_sketch: bool
    notice: str


class Problem(BaseModel):
    detail: str
