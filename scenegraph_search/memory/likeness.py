"""How likely two objects are to be kept together, by their names alone."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import exp, sqrt

import numpy as np
from numpy.typing import NDArray

from ..knowledge import embeddings
from ..knowledge.pool import SHIPPED
from ..knowledge.vocabulary import vocabulary
from ..knowledge.words import content_words, understand

NEAREST = 12
# The log of likeness is a weighted sum of cosines, less the sum at which an object says as much as common sense.
PLAIN = {"kinds": 6, "words": 6, "places": 6}
EMBEDDED = {"kinds": 2, "words": 2, "name": 4, "description": 13}
PLAIN_PAR, EMBEDDED_PAR = 8.5, 12.5
MAX_VECTORS = 8192

_vectors: dict[str, NDArray[np.float32]] = {}


def traits(name: str) -> list[str]:
    """What an object may have in common with others, most telling first."""
    kinds = [f"={kind}" for kind in _lineage(name)]
    return [*kinds[:2], *_words(name)[::-1], *kinds[2:]]


def likeness(name: str, others: Sequence[str]) -> list[float]:
    """How much the habits of each of `others` say of `name`, where common sense counts as 1."""
    scores = np.zeros(len(others))
    weights, par = (EMBEDDED, EMBEDDED_PAR) if others and embeddings.available() else (PLAIN, PLAIN_PAR)
    for view, weight in weights.items():
        if view in ("name", "description"):
            # With its categories spelled out, an orange is a fruit and no colour.
            texts = [
                ", ".join([" ".join(content_words(n)), *_lineage(n)[1:] * (view != "name")]) for n in [name, *others]
            ]
            first, *rest = _embed(texts)
            scores += weight * (np.array(rest) @ first)
        else:
            scores += [weight * _cosine(view, name, other) for other in others]
    return [exp(score - par) for score in scores]


def _lineage(name: str) -> list[str]:
    meaning = understand(name)
    return [] if meaning.how == "unknown" else vocabulary().lineage(meaning.type)


def _words(name: str) -> list[str]:
    return [word.removesuffix("s") for word in content_words(name)]


@lru_cache(maxsize=2**16)
def _cosine(view: str, a: str, b: str) -> float:
    other = _features(view, b)
    return sum(value * other.get(feature, 0) for feature, value in _features(view, a).items())


@lru_cache(maxsize=2**14)
def _features(view: str, name: str) -> dict[object, float]:
    """A sparse unit vector."""
    amounts: dict[object, float] = defaultdict(float)
    if view == "places":
        for advice in SHIPPED.advice(understand(name), tidy=True):
            for place, chance in [*advice.rooms.items(), *((place[2:], p) for place, p in advice.places.items())]:
                amounts[place] += advice.weight * chance
    else:
        amounts.update(dict.fromkeys(_lineage(name) if view == "kinds" else _words(name), 1))
    total = sum(amounts.values()) or 1
    return {feature: sqrt(amount / total) for feature, amount in amounts.items()}


def _embed(texts: list[str]) -> list[NDArray[np.float32]]:
    vectors = {text: vector for text in texts if (vector := _vectors.get(text)) is not None}
    if new := [text for text in texts if text not in vectors]:
        vectors.update(zip(new, embeddings.embed(new)))
        if len(_vectors) > MAX_VECTORS:
            _vectors.clear()
        _vectors.update(vectors)
    return [vectors[text] for text in texts]
