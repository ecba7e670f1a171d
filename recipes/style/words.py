"""Rebuild knowledge/data/words.npz: word vectors, guessed evidence and translations.

    python recipes/style/words.py DATA [--cache FOLDER]

DATA holds polyvore/items.csv (Han et al. 2017, Apache-2.0), whose titles add their words to the
vocabulary. The teachers are all-mpnet-base-v2 and LaBSE (both Apache-2.0), from the hub. It takes
about five minutes on one core. It prints how well a listed word is guessed when it is held out.
"""

import argparse
import re
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from transformers import AutoModel, AutoTokenizer

from goeswith.knowledge.lexicon import DATA, EVIDENCE, senses
from goeswith.knowledge.words import UNSPACED, keys_of, listed_words

ENGLISH = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL = "sentence-transformers/LaBSE"
ASIAN_WORDS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # for its vocabulary
ASIAN_WORD = "[\u3400-\u9fff]{2,}|[\u30a0-\u30ff]{4,}|[\uac00-\ud7af]{2,}"
SIZE = 128
SHARPNESS, RIDGE, NEUTRAL_WORDS = 2.0, 0.3, 1000
LEAST_EVIDENCE = 0.3  # a weaker guess is mostly a name's or a place's noise
# Words that any garment's text may hold, and that the teacher takes to tell something.
PLAIN = """
body neck lined lining color colour colors colours colored coloured pattern large big wider width
shorter racer pile cutout bead yarn bra bib ear ears ink hot night brief spike water ball flip kick
company boss multiple hue dye dyed pigment hoops laptop animal north smoke team outside cigarette
oxford pea thong fancy wave sea quartz shouldered
""".split()  # noqa: SIM905
CANDIDATES = 30_000
LEAST_LIKENESS, LEAST_ASIAN_LIKENESS = 0.68, 0.76  # many of the Asian pieces are half a word
BATCH = 512


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def encode(name, texts, cache):
    """The texts' unit vectors. Those encoded by an earlier run come from the cache."""
    path = cache / f"{name.rpartition('/')[2]}.npz"
    known = {}
    if path.exists():
        with np.load(path) as saved:
            known = dict(zip(saved["texts"].tolist(), saved["vectors"], strict=True))
    if new := sorted(set(texts) - known.keys()):
        ids = AutoTokenizer.from_pretrained(name)(new)["input_ids"]
        model = AutoModel.from_pretrained(name, dtype=torch.bfloat16).eval()
        lengths = np.array([len(row) for row in ids])
        for length in np.unique(lengths):  # texts of one length need no padding
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, 1 + len(alike) // BATCH):
                with torch.inference_mode():
                    out = model(torch.tensor([ids[row] for row in rows]))
                pooled = out.pooler_output if name == MULTILINGUAL else out[0].mean(dim=1)
                vectors = unit(pooled.float().numpy()).astype(np.float16)
                known |= dict(zip((new[row] for row in rows), vectors, strict=True))
        np.savez(path, texts=list(known), vectors=np.stack(list(known.values())))
    return np.stack([known[text] for text in texts]).astype(np.float32)


def vocabulary_of(name):
    return sorted(AutoTokenizer.from_pretrained(name).get_vocab())


def guess_evidence(vectors, anchor_vectors, anchor_evidence, unlisted):
    """Kernel ridge regression from the listed English words, and from random words at zero."""
    neutral = np.random.default_rng(0).choice(np.flatnonzero(unlisted), NEUTRAL_WORDS, False)
    known = np.vstack([anchor_vectors, vectors[neutral]])
    targets = np.pad(anchor_evidence, ((0, NEUTRAL_WORDS), (0, 0)))
    kernel = np.exp(SHARPNESS * (known @ known.T - 1))
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(known)))
    weights = inverse @ targets
    held_out = (targets - weights / np.diag(inverse)[:, None])[: len(anchor_evidence)]
    for name, guessed, true in zip(EVIDENCE, held_out.T, anchor_evidence.T, strict=True):
        print(f"{name}: held-out correlation {np.corrcoef(guessed, true)[0, 1]:.2f}")
    guessed = np.exp(SHARPNESS * (vectors @ known.T - 1)) @ weights
    guessed[:, 3:] = guessed[:, 3:].clip(0)  # only the first three scales have two ends
    return guessed * (np.abs(guessed) >= LEAST_EVIDENCE) * unlisted[:, None]


def foreign_candidates(listed):
    """Words of any language whose input embedding is near a listed word's, and Asian words."""
    numbers = AutoTokenizer.from_pretrained(MULTILINGUAL).get_vocab()
    with safe_open(hf_hub_download(MULTILINGUAL, "model.safetensors"), "np") as weights:
        table = weights.get_tensor("embeddings.word_embeddings.weight")
    table = unit(table - table.mean(axis=0))
    words = sorted(w for w in numbers if re.fullmatch("[A-Za-zÀ-žΑ-ώА-я]{5,}", w))
    anchors = table[[numbers[word] for word in listed if word in numbers]]
    parts = np.array_split([numbers[word] for word in words], 50)
    nearness = np.concatenate([(table[part] @ anchors.T).max(axis=1) for part in parts])
    pieces = {piece.lstrip("▁#") for piece in [*numbers, *vocabulary_of(ASIAN_WORDS)]}
    asian = sorted(p for p in pieces if re.fullmatch(ASIAN_WORD, p))
    return [words[n] for n in np.argsort(-nearness)[:CANDIDATES]] + asian


def translate(english, telling, cache):
    """Each foreign word whose nearest known word tells something about a garment."""
    listed = [word.replace("_", " ") for sense in senses() for word in sense.words]
    foreign, targets = foreign_candidates(listed), listed + english
    known = encode(MULTILINGUAL, targets, cache)
    asked, known = (unit(v - known.mean(0)) for v in (encode(MULTILINGUAL, foreign, cache), known))
    likeness = (part @ known.T for part in np.array_split(asked, 50))
    nearest, best = np.hstack([[part.argmax(axis=1), part.max(axis=1)] for part in likeness])
    keys, taken = keys_of(targets), set(english) | listed_words().keys()
    pairs = zip(keys_of(foreign), nearest.astype(int), best, strict=True)
    return {
        word: keys[n]
        for word, n, score in sorted(pairs, key=lambda pair: pair[2])
        if score >= (LEAST_ASIAN_LIKENESS if UNSPACED.match(word) else LEAST_LIKENESS)
        and word not in taken
        and keys[n] in telling
    }


def main(data, cache):
    titles = pl.read_csv(data / "polyvore" / "items.csv")["title"].drop_nulls().to_list()
    worn = {w for text in keys_of(titles + [s.name for s in senses()]) for w in text.split("_")}
    english = sorted(w for w in {*worn, *vocabulary_of(ENGLISH)} if re.fullmatch("[a-z]{2,}", w))
    anchors = {
        word.replace("_", " "): senses()[row].evidence
        for word, row in listed_words().items()
        if set(word.split("_")) <= set(english) and senses()[row].section != "ignore"
    }
    anchors |= dict.fromkeys(PLAIN, (0.0,) * len(EVIDENCE))
    # A bare "pump" or "mule" is not a shoe to the teacher.
    in_context = encode(ENGLISH, [f"{word} clothing" for word in [*english, *anchors]], cache)
    in_context = unit(in_context - in_context.mean(axis=0))
    unlisted = np.array([word not in anchors for word in english])
    vectors, anchor_vectors = np.split(in_context, [len(english)])
    evidence = guess_evidence(vectors, anchor_vectors, np.array(list(anchors.values())), unlisted)

    is_worn = np.array([word in worn for word in english])
    axes = np.linalg.svd(np.vstack([vectors[is_worn], anchor_vectors]), full_matrices=False)[2]
    vectors = vectors @ axes[:SIZE].T  # a word that says little of clothes comes out short
    scales = np.abs(vectors).max(axis=1) / 127
    telling = {w for w, row in listed_words().items() if senses()[row].section != "ignore"}
    telling |= {word for word, row in zip(english, evidence, strict=True) if abs(row).max() > 0.5}
    translations = dict(sorted(translate(english, telling, cache).items()))
    texts = {"english": english, "foreign": translations, "targets": translations.values()}
    np.savez_compressed(
        DATA / "words.npz",
        vectors=np.round(vectors / scales[:, None]).astype(np.int8),
        scales=scales.astype(np.float16),
        evidence=np.round(100 * evidence.clip(-0.9, 0.9)).astype(np.int8),
        **{name: np.frombuffer(" ".join(w).encode(), np.uint8) for name, w in texts.items()},
    )
    print(f"{len(english)} English words, {len(translations)} translations")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the teachers' vectors here between runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(args.data, args.cache or Path(scratch))
