"""How alike two things are, by small vectors that travel with the package. A cosine is a dot product."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..files import bundled
from ..lexicon.spelling import forms
from ..lexicon.vocabulary import vocabulary, word_cache
from ..lexicon.words import PREPOSITIONS, Meaning, content_words
from .shipped import groups, listed_groups

Vector = NDArray[np.float32]
DIMENSIONS = 96
MAX_STRENGTH = 3  # of a group of companions
# The share of each cosine in likeness.
OF_WORDS = 0.45
OF_TYPE = 0.25
OF_GROUPS = 0.3


@word_cache
def likeness_vector(meaning: Meaning) -> Vector:
    """The product of two of these is near 0 for unrelated things, and at most 1."""
    parts = [
        OF_WORDS**0.5 * words_vector(meaning),
        OF_TYPE**0.5 * type_vector(meaning.type),
        OF_GROUPS**0.5 * group_vector(meaning.type),
    ]
    return np.concatenate(parts)


def words_vector(meaning: Meaning) -> Vector:
    """Of the words that name a thing, or else of those of its type. It is zero if none is known."""
    vector = phrase_vector(meaning.read_as or meaning.word)
    return vector if vector.any() else phrase_vector(meaning.type)


@word_cache
def phrase_vector(text: str) -> Vector:
    total = np.zeros(DIMENSIONS, dtype=np.float32)
    for word in content_words(text):
        if word not in PREPOSITIONS:
            found = (vector for form in forms([word]) if (vector := _shipped("words", form)) is not None)
            total += next(found, 0)
    return _unit(total)


@word_cache
def type_vector(name: str) -> Vector:
    """A type without a vector of its own lies between its words and its parent."""
    vector = _shipped("types", name)
    if vector is not None:
        return vector
    kind = vocabulary().kind(name)
    return _unit(phrase_vector(name) + type_vector(kind.parent)) if kind and kind.parent else phrase_vector(name)


@word_cache
def group_vector(name: str) -> Vector:
    """How strongly a type belongs to each group of companions."""
    numbers = _group_numbers()
    vector = np.zeros(len(numbers), dtype=np.float32)
    for group, strength in groups(name).items():
        vector[numbers[group]] = (strength / MAX_STRENGTH) ** 0.5
    return vector if vector @ vector <= 1 else _unit(vector)


def _unit(vector: Vector) -> Vector:
    return vector / (float(vector @ vector) ** 0.5 or 1)


def _shipped(table: str, name: str) -> Vector | None:
    numbers, vectors = _table(table)
    return _unit(vectors[numbers[name]].astype(np.float32)) if name in numbers else None


@cache
def _table(table: str) -> tuple[dict[str, int], NDArray[np.int8]]:
    folder = bundled("knowledge") / "vectors"
    names = (folder / f"{table}.txt").read_text("utf-8").splitlines()
    return dict(zip(names, range(len(names)))), np.load(folder / f"{table}.npy")


@cache
def _group_numbers() -> dict[str, int]:
    names = dict.fromkeys(group for theirs in listed_groups().values() for group in theirs)
    return {group: number for number, group in enumerate(names)}
