"""Find the garments in a photo: for little where one lies on a plain backdrop, else by parsing."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from goeswith.catalog.slots import OTHER, SLOTS, wearable_together
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.parsing.backdrop import Backdrop, figure_box, fit_backdrop
from goeswith.features.parsing.captions import Description
from goeswith.features.parsing.cutout import Cutout
from goeswith.features.parsing.describer import describe, is_one_garment
from goeswith.features.parsing.matte import matte
from goeswith.features.parsing.parser import FINE_GRIDS, Parser
from goeswith.features.parsing.shipped import TRUNK
from goeswith.features.pixels import Box, Mask, Pixels, box_around, main_shapes, snapped
from goeswith.system.threads import cached_property

STRAY = 0.06  # a shape this much smaller than the garment's largest is no part of it
# A garment's least share of all that is worn; less is the parser's doubt, or a glimpse.
LEAST_SHARES = {"shoes": 0.008, "bag": 0.015, "accessory": 0.012}
LEAST_SHARE = 0.04
LEAST_CHANCE = 0.6
SURE = 0.85  # a guess less sure than this is worth a second parse, with more patches
# The slots that people may file one garment under.
ALIKE = {"top": ("dress", "outerwear"), "outerwear": ("top", "dress"), "bottom": ("dress",),
         "dress": ("top", "bottom", "outerwear"), "accessory": SLOTS}  # fmt: skip
TINY = 0.05  # a piece whose box is less than this share of the view is parsed again, closer
STUDIO_NOISE = 1.0
SKIN = np.array([40, 138, 88]), np.array([235, 175, 124])  # in YCrCb


@dataclass(frozen=True)
class ParsedPhoto:
    """A photo, each step on which is taken once, and only when an answer needs it."""

    photo: Pixels
    trunk: EncoderSpec = TRUNK

    @cached_property
    def backdrop(self) -> Backdrop:
        return fit_backdrop(self.photo)

    @cached_property
    def view(self) -> Box:
        """The part of the photo that is worth looking at."""
        if self.backdrop.is_plain:
            return figure_box(self.photo, self.backdrop)
        return slice(0, self.photo.shape[0]), slice(0, self.photo.shape[1])

    @cached_property
    def figure(self) -> Cutout | None:
        """Whatever stands on the backdrop, if that is plain."""
        if self._figure_odds is None:
            return None
        mask = main_shapes(self._figure_odds > 0, STRAY)
        return Cutout(self.photo, self._placed(mask), self.trunk) if mask.any() else None

    @cached_property
    def candidate(self) -> Cutout | None:
        """The figure, unless it is plainly not one whole garment."""
        if self.figure and _runs_off(mask := self.figure.photo_mask) and self._may_be_a_scene(mask):
            return None
        return self.figure

    @cached_property
    def alone(self) -> Cutout | None:
        """The garment, if one lies whole and by itself on a plain backdrop."""
        return self.candidate if self.candidate and is_one_garment(self.candidate) else None

    @cached_property
    def guess(self) -> tuple[str, float]:
        """The slot that the photo is of, and its probability. It is `other` with no garment."""
        chances = self._overview[1]
        if chances.max() < SURE:
            finer = replace(self._parser, grids=FINE_GRIDS).parse(None)[1]
            chances = (chances + 3 * finer) / 4
        return (*SLOTS, OTHER)[chances.argmax()], float(chances.max())

    def slots(self) -> dict[str, float]:
        """The slot of each garment, the main one first, with its probability."""
        main, chance = self.guess
        found = {} if main == OTHER else {main: chance}
        if self.alone or not found:
            return found
        classes = self._overview[0]
        labels = classes.argmax(axis=2)
        areas = np.bincount(labels.ravel(), minlength=len(SLOTS))[: len(SLOTS)]
        for number in np.argsort(-areas):
            slot = SLOTS[number]
            large = areas[number] > max(3, LEAST_SHARES.get(slot, LEAST_SHARE) * areas.sum())
            if large and slot != main and all(wearable_together(slot, other) for other in found):
                chance = float(classes[labels == number, number].mean())
                found |= {slot: chance} if chance >= LEAST_CHANCE else {}
        return found

    def find(self, slot: str, closer_below: float = TINY) -> Cutout | None:
        """The slot's garment, if the photo shows one."""
        if self.alone:
            return self.alone
        odds = self._odds_of(self._parser, slot)
        mask = self._tidied(odds, slot)
        if not mask.any():
            return None
        if mask[box_around(mask)].size < closer_below * mask.size:
            box = box_around(mask, 0.35)
            closer = np.full_like(odds, -9)
            closer[box] = self._odds_of(Parser(self._parser.picture[box], self.trunk), slot)
            odds = np.where(closer > -9, (odds.clip(-3, 3) + 2 * closer) / 3, closer)
            mask = again if (again := self._tidied(odds, slot)).any() else mask
        return Cutout(self.photo, self._placed(mask), self.trunk)

    def contradicts(self, cutout: Cutout, slot: str) -> bool:
        """Whether what was found for a slot is, unasked, another piece of an outfit."""
        if cutout is self.alone or len(found := self.slots()) < 2 or slot in found:
            return False
        chances = self._overview[0][self._parser.cells_in(cutout.photo_mask[self.view])]
        others = [SLOTS.index(other) for other in found if other not in ALIKE.get(slot, ())]
        return bool(np.isin(chances.argmax(axis=1), others).sum() > len(chances) / 2)

    def cutout(self, slot: str) -> Cutout:
        """The best there is for an item of this slot: its garment, the main one, or the middle."""
        found = self.find(slot) if slot in SLOTS else self.alone
        if not found and self.guess[0] not in {slot, OTHER}:
            found = self.find(self.guess[0])
        if found:
            return found
        height, width = self.photo[self.view].shape[:2]
        middle = np.zeros((height, width), np.bool_)
        middle[height // 8 : height - height // 8, width // 8 : width - width // 8] = True
        return Cutout(self.photo, self._placed(middle), self.trunk)

    def describe(self, cutout: Cutout, slot: str, *, guessed: bool = False) -> Description:
        """Guessing has paid for the parser's view, which tells more of a flat photo too."""
        if cutout is self.alone and not guessed:
            return describe(cutout, slot)
        return describe(cutout, slot, self._parser.pooled(cutout.photo_mask[self.view]))

    @cached_property
    def _parser(self) -> Parser:
        odds = self._figure_odds if self.backdrop.noise <= STUDIO_NOISE else None
        return Parser(self.photo[self.view], self.trunk, figure=None if odds is None else odds > -1)

    @cached_property
    def _overview(self) -> tuple[Pixels, Pixels]:
        return self._parser.parse(None)

    @cached_property
    def _figure_odds(self) -> Pixels | None:
        return matte(self.photo, self.backdrop, self.view) if self.backdrop.is_plain else None

    def _may_be_a_scene(self, mask: Mask) -> bool:
        """A room, or someone cut off by the frame. Seeing it early spares the describer."""
        colours = cv2.cvtColor(np.ascontiguousarray(self.photo[::6, ::6]), cv2.COLOR_RGB2YCrCb)
        skin = np.count_nonzero(cv2.inRange(colours, *SKIN)[mask[::6, ::6]])
        return self.backdrop.noise > STUDIO_NOISE or 0.03 < skin / (1 + mask[::6, ::6].sum()) < 0.7

    def _odds_of(self, parser: Parser, slot: str) -> Pixels:
        chance = parser.parse(slot)[0][..., SLOTS.index(slot)]
        chance = snapped(chance, parser.picture).clip(0.001, 0.999)
        return cv2.resize(np.log(chance / (1 - chance)), parser.picture.shape[1::-1])

    def _tidied(self, odds: Pixels, slot: str) -> Mask:
        if self._figure_odds is not None:  # the matte knows the outline better
            odds = odds + self._figure_odds.clip(-4, 0)
        # Accessories are many, and only the largest is taken.
        return main_shapes(odds > 0, 0.5 if slot == "accessory" else STRAY)

    def _placed(self, mask: Mask) -> Mask:
        whole = np.zeros(self.photo.shape[:2], np.bool_)
        whole[self.view] = mask
        return whole


def prepare(photos: list[ParsedPhoto]) -> None:
    """Take the first steps one at a time for all the photos, so that each network's weights stay
    in the processor's cache."""
    _ = [photo.view for photo in photos]
    candidates = [photo.candidate for photo in photos]
    _ = [candidate.vector for candidate in candidates if candidate]
    _ = [photo.alone for photo in photos]


def _runs_off(mask: Mask) -> bool:
    down, across = (side // 50 for side in mask.shape)
    edges = mask[down], mask[-1 - down], mask[:, across], mask[:, -1 - across]
    return max(edge.mean() for edge in edges) > 0.02
