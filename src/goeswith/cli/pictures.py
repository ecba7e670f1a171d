"""Rows of captioned pictures on one sheet."""

import io
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from goeswith.cli.output import say
from goeswith.errors import GoeswithError
from goeswith.features.decode import decode
from goeswith.system.files import write_file

Tile = tuple[bytes | Image.Image | None, str]
WIDTH, HEIGHT, CAPTION, GAP = 180, 230, 40, 10
MAX_TILES = 16  # a row


def sheet(rows: list[list[Tile]]) -> Image.Image:
    columns = min(MAX_TILES, max(map(len, rows)))
    page = Image.new(
        "RGB", (GAP + columns * (WIDTH + GAP), GAP + len(rows) * (HEIGHT + CAPTION)), "white"
    )
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(13)
    for y, row in enumerate(rows):
        for x, (picture, caption) in enumerate(row[:columns]):
            left, top = GAP + x * (WIDTH + GAP), GAP + y * (HEIGHT + CAPTION)
            if picture:
                image = decode(picture) if isinstance(picture, bytes) else picture
                page.paste(ImageOps.pad(image, (WIDTH, HEIGHT), color="#f3f0ea"), (left, top))
            lines = textwrap.fill(caption, 27, max_lines=2, placeholder="...")
            pen.multiline_text((left, top + HEIGHT + 3), lines, "#333333", font, spacing=1)
    return page


def save(image: Image.Image, path: Path) -> None:
    if path.suffix.lower() not in {".png", ".jpg", ".jpeg", ".webp"}:
        raise GoeswithError(f"Cannot tell what kind of picture {path} is: end its name in .png.")
    buffer = io.BytesIO()
    image.save(buffer, Image.registered_extensions()[path.suffix.lower()])
    write_file(path, buffer.getbuffer())
    say(f"Wrote {path}.")
