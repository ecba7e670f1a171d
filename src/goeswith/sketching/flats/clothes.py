"""The outlines of tops, dresses, coats, trousers and skirts."""

from dataclasses import dataclass

import numpy as np

from goeswith.sketching.flats.canvas import Canvas, Cloth, Path, whole

C = 0  # marks a control point
HORN, BRASS = "#4a3b30", "#c9a65c"


@dataclass(frozen=True)
class Bodice:
    """Anything that hangs from the shoulders. Widths are measured from the middle."""

    length: float = 62
    chest: float = 21
    waist: float = 20
    hem: float = 21
    sleeve: float = 0  # its length
    neck: str = "crew"  # or scoop, v, roll, collar, lapel
    buttons: bool = False
    ribbed: bool = False
    belted: bool = False
    pockets: bool = False

    def draw(self, canvas: Canvas, cloth: Cloth) -> None:
        length = self.length * canvas.rng.uniform(0.95, 1.05)
        top = 66 - max(length, self.sleeve + 4) / 2
        chest, end, waist = self.chest, top + length, top + min(0.62 * length, 38)
        drop = {"scoop": 13, "v": 15, "lapel": 26}.get(self.neck, 6)
        shoulder = (chest, top + 5) if self.sleeve else (13, top + 1.5)
        self._sleeves(canvas, cloth, top)
        canvas.piece(
            whole(
                [(0, top + 2), (5, top + 2, C), (8.5, top), (8.5, top + drop), (0, top + drop + 1)]
            ),
            cloth,
            0.74,
        )
        bend = (3, top + drop - 5, C) if self.neck in {"v", "lapel"} else (8, top + drop, C)
        armhole = (chest - 2, top + 14, C) if self.sleeve else (13, top + 19, C)
        body = [
            (0, top + drop), bend, (8.5, top), shoulder, armhole, (chest, top + 23),
            (self.waist, waist - 5, C), (self.waist, waist), (self.hem - 1, (waist + end) / 2, C),
            (self.hem, end), (self.hem / 2, end + 2.5, C), (0, end + 2.5),
        ]  # fmt: skip
        canvas.piece(whole(body), cloth)
        if self.ribbed:
            band = [(0, end - 2), (self.hem, end - 4), (self.hem - 1, end + 1), (0, end + 3)]
            canvas.piece(whole(band), Cloth(cloth.colour, weave="knit"), 0.95)
        if self.hem > self.waist + 8:
            canvas.seams(
                *([(t * self.waist, waist + 6), (t * self.hem, end)] for t in (0.25, 0.65))
            )
        if self.pockets:
            canvas.seams(
                [(9, end - 19), (18, end - 19), (18, end - 10), (9, end - 10), (9, end - 19)]
            )
        if self.buttons:
            canvas.line([(1.6, top + drop), (1.6, end + 2)])
            rows = np.arange(top + drop + 5, end - 4, 9)
            canvas.studs([(-0.4, y) for y in rows], HORN if self.neck == "lapel" else "#e9e2d2")
        if self.belted:
            band = [
                (0, waist - 1),
                (self.waist + 0.4, waist - 2),
                (self.waist + 0.6, waist + 1.5),
                (0, waist + 2.5),
            ]
            canvas.piece(whole(band), Cloth(cloth.colour), 0.86)
        self._collar(canvas, cloth, top)

    def _sleeves(self, canvas: Canvas, cloth: Cloth, top: float) -> None:
        chest, long = self.chest, self.sleeve > 30
        x, y = chest + (15 if long else 14), top + self.sleeve
        inner = (x - 8.5, y + 2) if long else (x - 10, y + 6.5)
        outline: Path = [
            (chest - 1, top + 4.6),
            (chest + (9 if long else 6), top + 7, C),
            (x, y),
            inner,
            (chest - 3, top + 22),
        ]
        if self.sleeve:
            canvas.pair(outline, cloth, 0.96)
            canvas.seams([(x - 0.6, y - 2.5), (inner[0] - 0.6, inner[1] - 2.5)])

    def _collar(self, canvas: Canvas, cloth: Cloth, top: float) -> None:
        plain = Cloth(cloth.colour, weave=cloth.weave)
        outline: Path
        if self.neck == "collar":
            canvas.pair([(0, top + 7), (7.5, top - 2), (11, top + 2), (7, top + 12.5)], plain, 1.04)
        elif self.neck == "lapel":
            outline = [
                (0, top + 29),
                (7, top - 1.5),
                (12.5, top + 7),
                (10, top + 9.5),
                (13, top + 12),
            ]
            canvas.pair(outline, plain, 1.06)
        elif self.neck == "roll":
            outline = [(0, top - 5), (8, top - 6), (9, top + 3), (6, top + 7, C), (0, top + 7)]
            canvas.piece(whole(outline), plain, 1.02)
        elif self.neck == "crew":
            canvas.seams([(0, top + 8), (9.5, top + 8, C), (10.3, top + 1)])


@dataclass(frozen=True)
class Legs:
    length: float = 104
    opening: float = 13
    creased: bool = False
    riveted: bool = False

    def draw(self, canvas: Canvas, cloth: Cloth) -> None:
        length, opening = (v * canvas.rng.uniform(0.95, 1.05) for v in (self.length, self.opening))
        top = 66 - length / 2
        end, inner = top + length, max(2.0, 13 - opening / 2)
        outline = [
            (0, top + 1), (17, top), (21.5, top + 12, C), (21.5, top + 24),
            (inner + opening, end - 1), (inner, end), (2, top + 36, C), (0, top + 28),
        ]  # fmt: skip
        canvas.piece(whole(outline), cloth)
        _waistband(canvas, cloth, top, 17.3)
        canvas.seams(
            [(11, top + 5), (12, top + 12, C), (20, top + 13)],
            [(inner + 0.3, end - 3), (inner + opening, end - 4)],
        )
        canvas.line([(0, top + 5), (0, top + 28)])
        canvas.line([(3, top + 5), (3.4, top + 18, C), (0, top + 20)])
        canvas.studs([(0, top + 3)], BRASS if self.riveted else HORN, 1.8)
        if self.creased:
            canvas.seams([(9, top + 6), (inner + opening / 2, end - 4)])


@dataclass(frozen=True)
class Skirt:
    length: float = 74
    hem: float = 30
    pleats: int = 0

    def draw(self, canvas: Canvas, cloth: Cloth) -> None:
        length, hem = (v * canvas.rng.uniform(0.93, 1.07) for v in (self.length, self.hem))
        top = 65 - length / 2
        end = top + length
        outline = [
            (0, top + 1),
            (15, top),
            (22, top + 16, C),
            (hem, end),
            (hem / 2, end + 4, C),
            (0, end + 4),
        ]
        canvas.piece(whole(outline), cloth)
        shares = np.linspace(0.08, 0.88, self.pleats)
        canvas.seams(*([(15 * t, top + 5), (hem * t, end + 3.5 - 3 * t * t)] for t in shares))
        _waistband(canvas, cloth, top, 15.3)


def _waistband(canvas: Canvas, cloth: Cloth, top: float, half: float) -> None:
    band = [(0, top + 0.8), (half, top - 0.4), (half + 1.2, top + 4.2), (0, top + 5.4)]
    canvas.piece(whole(band), Cloth(cloth.colour, weave=cloth.weave), 0.97)
