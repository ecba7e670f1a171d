"""The plain pieces that a wardrobe or a shop may be told that it lacks. Model-written."""

from dataclasses import dataclass

from goeswith.errors import GoeswithError

# Each cut, with the colours that it is commonly sold in. The first of equals is suggested.
ANYONE = {
    "t-shirt": "white, black, navy, grey, olive, red",
    "shirt": "white, sky blue, black, navy, cream",
    "sweater": "grey, navy, cream, camel, black, burgundy, olive",
    "turtleneck": "black, cream, grey, camel",
    "cardigan": "cream, grey, navy, camel",
    "sweatshirt": "grey, navy, black, cream",
    "tank top": "white, black, grey",
    "jeans": "indigo, sky blue, black, white",
    "chinos": "sand, navy, olive",
    "tailored trousers": "black, charcoal, navy, camel",
    "joggers": "grey, black, navy",
    "shorts": "sand, navy, black, white, olive",
    "blazer": "navy, black, charcoal, camel",
    "jacket": "indigo, black, olive, navy",
    "trench coat": "sand, navy, black",
    "wool coat": "camel, charcoal, black, navy",
    "sneakers": "white, black, grey, navy",
    "boots": "black, chocolate, camel",
    "loafers": "black, chocolate",
    "sandals": "camel, black, white",
    "pyjama top": "navy, grey, white",
    "pyjama bottom": "navy, grey, white",
}
WOMEN = {
    "blouse": "white, black, cream, blush",
    "camisole": "black, cream",
    "wide trousers": "black, cream, navy, sand",
    "pleated skirt": "black, navy, cream, olive",
    "pencil skirt": "black, charcoal, navy",
    "mini skirt": "black, camel",
    "slip dress": "black, emerald",
    "shirt dress": "navy, white, olive",
    "sundress": "white, sky blue, red",
    "heels": "black, sand",
    "bikini top": "black, white, navy, red",
    "bikini bottom": "black, white, navy, red",
    "bra": "black, white, sand",
    "briefs": "black, white, sand",
}


@dataclass(frozen=True)
class Staple:
    colour: str
    cut: str

    def __str__(self) -> str:
        return f"{self.colour} {self.cut}"


def staples(*, for_women: bool = True) -> list[Staple]:
    cuts = ANYONE | WOMEN if for_women else ANYONE
    return [Staple(colour, cut) for cut, colours in cuts.items() for colour in colours.split(", ")]


def staple_named(caption: str) -> Staple:
    for staple in staples():
        if str(staple) == str(caption).strip().lower():
            return staple
    raise GoeswithError(f"{caption!r} cannot be drawn: give a caption from `gaps`.")
