"""How likely two objects are to be kept together, by their names alone."""

from collections import defaultdict
from collections.abc import Sequence
from math import sqrt

import numpy as np

from ..knowledge import embeddings, vectors
from ..knowledge.pool import SHIPPED
from ..lexicon.vocabulary import vocabulary, word_cache
from ..lexicon.words import content_words, understand

NEAREST = 12
# The log of likeness is a weighted sum of cosines, less the sum at which an object says as much as common sense.
PLAIN = {"word vectors": 2.1, "type": 7.4, "groups": 2.0, "shared words": 2.1, "places": 1.6}
EMBEDDED = {"word vectors": 0.6, "type": 2.9, "groups": 1.9, "shared words": 2.0, "places": 0.7, "description": 10.5}
PLAIN_PAR = 7.0
EMBEDDED_PAR = 10.5
MAX_EMBEDDINGS = 8192

_embeddings: dict[str, vectors.Vector] = {}


def traits(name: str) -> list[str]:
    """What an object may have in common with others, most telling first."""
    kinds = [f"={kind}" for kind in _lineage(name)]
    return [*kinds[:2], *_words(name)[::-1], *kinds[2:]]


@word_cache
def is_kind_of(name: str, word: str) -> bool:
    """Whether an object has the word's type or one below it, or else ends in the same unknown word."""
    if kinds := _lineage(word):
        return kinds[0] in _lineage(name)
    return _words(name)[-1:] == _words(word)[-1:]


def likeness(name: str, others: Sequence[str]) -> list[float]:
    """How much the habits of each of `others` say of `name`, where common sense counts as 1."""
    if not others:
        return []
    weights, par = (EMBEDDED, EMBEDDED_PAR) if embeddings.available() else (PLAIN, PLAIN_PAR)
    of_each = [_cosines(name, other) for other in others]
    if "description" in weights:
        own, *theirs = _embed([_description(each) for each in [name, *others]])
        of_each = [plain | {"description": float(own @ vector)} for plain, vector in zip(of_each, theirs)]
    scores = np.array([[each[view] for view in weights] for each in of_each]) @ [*weights.values()]
    return [float(value) for value in np.exp(scores - par)]


@word_cache
def _cosines(one: str, other: str) -> dict[str, float]:
    """How alike two objects are in each view that needs no extra."""
    mine = understand(one)
    theirs = understand(other)
    return {
        "word vectors": float(vectors.words_vector(mine) @ vectors.words_vector(theirs)),
        "type": float(vectors.type_vector(mine.type) @ vectors.type_vector(theirs.type)),
        "groups": float(vectors.group_vector(mine.type) @ vectors.group_vector(theirs.type)),
        "shared words": _overlap(dict.fromkeys(_words(one), 1.0), dict.fromkeys(_words(other), 1.0)),
        "places": _overlap(_usual_places(one), _usual_places(other)),
    }


def _lineage(name: str) -> list[str]:
    meaning = understand(name)
    return [] if meaning.how == "unknown" else vocabulary().lineage(meaning.type)


def _words(name: str) -> list[str]:
    return [word.removesuffix("s") for word in content_words(name)]


def _overlap(one: dict[str, float], other: dict[str, float]) -> float:
    """The Bhattacharyya coefficient of two distributions that need not sum to 1."""
    shared = sum(sqrt(amount * other[key]) for key, amount in one.items() if key in other)
    return shared / sqrt(sum(one.values()) * sum(other.values())) if shared else 0


@word_cache
def _usual_places(name: str) -> dict[str, float]:
    """The types of room and of furniture where it is put away."""
    amounts: dict[str, float] = defaultdict(float)
    for prior in SHIPPED.priors(understand(name), tidy=True):
        for room, chance in prior.rooms.items():
            amounts[f"room {room}"] += prior.weight * chance
        for (_, _, furniture), chance in prior.places.items():
            amounts[furniture] += prior.weight * chance
    return dict(amounts)


@word_cache
def _description(name: str) -> str:
    """With its categories spelled out, an orange is a fruit and no colour."""
    return ", ".join([" ".join(content_words(name)), *_lineage(name)[1:]])


def _embed(texts: list[str]) -> list[vectors.Vector]:
    found = {text: vector for text in texts if (vector := _embeddings.get(text)) is not None}
    if new := [text for text in texts if text not in found]:
        found.update(zip(new, embeddings.embed(new)))
        if len(_embeddings) > MAX_EMBEDDINGS:
            _embeddings.clear()
        _embeddings.update(found)
    return [found[text] for text in texts]
