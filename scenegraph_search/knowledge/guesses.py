"""A guess at what an unknown word is kept like, with the `embeddings` extra.

The model reads a rare word in pieces, and then its neighbours only sound like it: a pickaxe is near a pickle.
So a guess needs English words, and neighbours that are spelled otherwise and agree with each other.
"""

from ..lexicon.vocabulary import vocabulary
from . import embeddings, typos

SAME_START = 3  # letters
SAME_END = 4


def neighbours(phrase: str) -> tuple[tuple[str, float], ...]:
    """Types of one category that are near a phrase in meaning, with shares that sum to 1; none if in doubt."""
    near = [(name, share) for name, share in embeddings.neighbours(phrase) if not _sounds_like(phrase, name)]
    if not near or not all(map(typos.is_english, phrase.split())):
        return ()
    family = set(vocabulary().lineage(near[0][0])[:2])
    agreeing = [(name, share) for name, share in near if family.intersection(vocabulary().lineage(name)[:2])]
    if len(agreeing) < 2:
        return ()
    total = sum(share for _, share in agreeing)
    return tuple((name, share / total) for name, share in agreeing)


def _sounds_like(phrase: str, name: str) -> bool:
    for word in phrase.split():
        for other in name.split():
            if word[:SAME_START] == other[:SAME_START] or word[-SAME_END:] == other[-SAME_END:]:
                return True
    return False
