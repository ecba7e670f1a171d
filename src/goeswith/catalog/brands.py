"""Find the brands of a catalogue that has no brand column but starts its titles with them."""

from collections import Counter, defaultdict

import polars as pl

from goeswith.catalog.vocabulary import KINDS, Vocabulary, tokens

MIN_BRANDS, MIN_BRANDED_SHARE = 20, 0.4
SAMPLE = 100_000


def brands_in(items: pl.DataFrame, vocabulary: Vocabulary) -> list[str]:
    """The brand column's values; else words that open many titles and hardly stand elsewhere."""
    if named := items["brand"].drop_nulls().unique().sort().to_list():
        return named
    titles = [
        words
        for title in items["title"].drop_nulls().unique().sort().head(SAMPLE)
        if (words := tokens(title))
    ]
    holding = Counter(word for title in titles for word in set(title))
    opened = defaultdict(list)
    for title in titles:
        opened[title[0]].append(title)

    def is_brand(word: str) -> bool:
        if len(opened[word]) < max(3, 0.7 * holding[word]) or word.isdigit() or len(word) < 2:
            return False
        if any(vocabulary.find(kind, word) for kind in KINDS):
            return False
        # A style's name opens the titles of one kind of garment; a brand's, those of several.
        return len({tuple(vocabulary.scan("category", title))[-1:] for title in opened[word]}) > 1

    brands = [word for word in opened if is_brand(word)]
    branded = sum(len(opened[word]) for word in brands)
    return (
        brands if len(brands) >= MIN_BRANDS and branded >= MIN_BRANDED_SHARE * len(titles) else []
    )
