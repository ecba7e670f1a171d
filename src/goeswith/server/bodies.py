"""Photos into requests, and JSON and files out of them."""

from typing import Any

from fastapi import (
    Response,
)
from pydantic_core import to_json

from goeswith.errors import PhotoError
from goeswith.features.decode import decode
from goeswith.server.policy import MAX_UPLOAD_PIXELS


def opened(photo: bytes | None) -> Any:
    try:
        return None if photo is None else decode(photo, MAX_UPLOAD_PIXELS)
    except PhotoError as error:
        raise PhotoError(f"Cannot read the photo: {error}.") from None


def file_of(*kinds: str) -> dict[str, Any]:
    content = {kind: {"schema": {"type": "string", "format": "binary"}} for kind in kinds}
    return {"response_class": Response, "responses": {200: {"content": content}}}


def as_json(value: Any) -> Response:
    return Response(to_json(value), media_type="application/json")
