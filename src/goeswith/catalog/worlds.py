"""Swimwear, sleepwear and underwear are worlds of their own, apart from day clothes."""

WORLDS = DAY, SWIM, SLEEP, UNDERWEAR = ("day", "swim", "sleep", "underwear")

# Kinds in the vocabulary that name a world and no place on the body.
PLACELESS = {"daywear": DAY, "swimwear": SWIM, "nightwear": SLEEP, "underwear": UNDERWEAR}
# These also serve to qualify another garment, as in "bikini briefs" and "pyjama trousers".
QUALIFIERS = {*PLACELESS, "bikini", "pyjamas"}
WORLD_OF = PLACELESS | {
    kind: world
    for world, kinds in {
        SWIM: (
            "bikini", "bikini set", "bikini top", "bikini bottom", "rash guard", "swim shorts",
            "swim trunks", "swimsuit", "wetsuit", "cover-up",
        ),
        SLEEP: (
            "pyjamas", "pyjama set", "pyjama top", "pyjama bottom", "nightdress", "dressing gown",
        ),
        UNDERWEAR: (
            "bra", "undershirt", "briefs", "boxers", "underdress", "lingerie set", "lingerie body",
        ),
    }.items()
    for kind in kinds
}  # fmt: skip
# Shoes, bags and accessories that are worn by day and in another world too.
SHARED_WITH = {"slippers": SLEEP} | dict.fromkeys(
    (
        "sandals", "tote", "beach bag", "hat", "sunglasses", "jewellery", "earrings", "necklace",
        "bracelet",
    ),
    SWIM,
)  # fmt: skip
