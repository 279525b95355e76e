"""What a place's name says that it is for, and how well a thing fits that."""

import re
from functools import cache
from typing import NamedTuple

from ..knowledge import Meaning
from ..knowledge.spelling import forms, same_word, split
from ..knowledge.vocabulary import shipped_rows, vocabulary, word_cache
from ..knowledge.words import PREPOSITIONS, content_words, room_type, understand
from .identity import ATTRIBUTES
from .people import split_owner

# Nouns that say only that things are kept there.
HOLDERS = frozenset(
    split(
        "stuff things bits gear kit supplies area zone spot place section space storage holder stand unit pile "
        "tin pot jar dish bowl tray tub case pouch folder block mug cup crock wall rail tote"
    )
)
# Modifiers that say where a place is or what it is like, and not what it is for.
DESCRIPTIVE = frozenset().union(
    *ATTRIBUTES,
    split(
        "top bottom middle upper lower high low front back side inside outside inner outer corner end wall floor door "
        "window main spare other large little tall long narrow wide deep round square built open closed sliding "
        "pine oak wood steel wire wicker mirror mirrored marble stone first second third hanging folding"
    ),
)
# Of the things that the vocabulary names after another, those that store it, and the storage that does not.
STORES = frozenset(
    [
        "decorative bowl",
        "fruit bowl",
        "knife block",
        "cookie jar",
        "pen holder",
        "letter tray",
        "utensil holder",
        "toothbrush holder",
        "cutlery tray",
        "tea caddy",
        "bread basket",
        "pencil case",
    ]
)
NAMED_OTHERWISE = frozenset(
    [
        "tv stand",
        "dish rack",
        "drying rack",
        "plant stand",
        "shoe box",
        "glove compartment",
        "cup holder",
        "car trunk",
        "pocket",
        "litter box",
        "crate",
        "sandbox",
        "picnic basket",
        "trash can",
        "compost bin",
        "diaper pail",
        "cart",
        "clothesline",
        "bulletin board",
        "planter",
        "shopping bag",
        "suitcase",
        "briefcase",
        "handbag",
        "box",
        "cooler",
    ]
)
CONJUNCTION = re.compile(r" and |[&,+]", re.IGNORECASE)
MAX_NAME_WORDS = 8
MAX_FIT = 1.0
BY_CATEGORY = 0.8  # the fit falls by this factor for each step from a thing up to the category that is named
BY_WORD = 0.9  # "Christmas lights" in the "Christmas box"
BY_KIND = 0.3  # "clothes" in the "sock drawer"
BY_SIBLING = 0.12  # underpants in the "sock drawer"


class Purpose(NamedTuple):
    """What a place is for."""

    types: tuple[str, ...]  # the types and categories that its name stands for
    words: tuple[str, ...]  # the words that say so, known or not


@word_cache
def purpose(name: str, kind: str, is_place: bool) -> Purpose | None:
    """What the name of a node of some type says that it is for. `is_place` if it is known to hold things.

    >>> purpose("sock drawer", "sock drawer", True).types, purpose("top drawer", "top drawer", True)
    (('sock',), None)
    """
    name = split_owner(name)[1]
    words = content_words(name)
    if not words or len(words) > MAX_NAME_WORDS:
        return None
    whole = understand(name, furniture=True)
    # A "drinks cabinet" holds other things than its modifier says. A "bath" is not where bath things are put.
    for spelling in words, split(whole.type):
        if len(spelling) > 1 and vocabulary().is_furniture(whole.type) and (types := _theme(spelling)):
            return Purpose(types, ())
    subject = _subject(name, is_place, is_typed=content_words(kind) != content_words(name) and _is_furniture(kind))
    parts = [content_words(part) for part in CONJUNCTION.split(subject)]
    parts = [kept for part in parts if (kept := _telling(part))]
    types = _theme(content_words(subject)) if len(parts) > 1 else ()
    types = types or tuple(dict.fromkeys(each for part in parts for each in _types(part)))
    said = tuple(" ".join(part) for part in parts)
    return Purpose(types, said) if types or said else None


def fit(meaning: Meaning, aim: Purpose) -> float:
    """From 0 to 1: how surely a place with this purpose is where such a thing belongs."""
    known = vocabulary()
    lineage = known.lineage(meaning.type)
    words = content_words(split_owner(meaning.read_as or meaning.word)[1])
    best = 0.0
    for kind in aim.types:
        if kind in lineage:
            best = max(best, BY_CATEGORY ** lineage.index(kind))
        elif meaning.type in known.lineage(kind):
            best = max(best, BY_KIND)
        elif lineage[1:2] == known.lineage(kind)[1:2] and len(lineage) > 2 and len(aim.types) <= 2:
            best = max(best, BY_SIBLING)
    for phrase in aim.words:
        said = phrase.split()
        if same_word("".join(said), "".join(words[-len(said) :])) and not aim.types:
            best = MAX_FIT
        elif len(words) > len(said) and _modifies(said, words, aim):
            best = max(best + (MAX_FIT - best) / 2, BY_WORD) if best else BY_WORD * _is_distinctive(said)
    return best


def _modifies(said: list[str], words: list[str], aim: Purpose) -> bool:
    """Whether the place's word, or another for the same purpose, is among the thing's modifiers."""
    starts = range(len(words) - len(said))
    modifiers = [words[start : start + len(said)] for start in starts]
    return any(same_word("".join(said), "".join(m)) or (aim.types and _theme(m) == aim.types) for m in modifiers)


def _is_distinctive(words: list[str]) -> bool:
    """A "camping mug" belongs in the camping box, but a "tea towel" is no tea."""
    kind = vocabulary().find(words)
    return kind is None or vocabulary().is_furniture(kind) or "pet" in vocabulary().lineage(kind)


def _subject(name: str, is_place: bool, is_typed: bool) -> str:
    """The part of a name that says what is kept there."""
    head, _, rest = re.sub(r" (?:for|of|with) ", "|", name.replace("_", " "), count=1).partition("|")
    if rest and _is_holder(content_words(head)[-1:], is_place) and not vocabulary().find(content_words(name)):
        return rest
    words = content_words(name)
    if not PREPOSITIONS.isdisjoint(words[1:]):
        return ""
    whole = vocabulary().lookup(words)
    if whole and not _is_made_for(words, whole.type, is_place):
        return ""
    spelled = split(CONJUNCTION.sub(" and ", name))
    spelled = [word for word in spelled if not word.isdigit()]
    for size in 2, 1:
        if len(words) > size and _is_holder(words[-size:], is_place) and not _splits_name(words, size):
            return " ".join(spelled[:-size])
    return name if is_typed and not _is_furniture(name) else ""


def _splits_name(words: list[str], size: int) -> bool:
    """Whether a holder of several words would leave the rest of a name without sense: "board | game shelf"."""
    return size > 1 and bool(vocabulary().find(words[:-1]) or _theme(words[:-1]) or vocabulary().find(words[-size:-1]))


def _is_made_for(words: list[str], kind: str, is_place: bool) -> bool:
    """Whether a name that the vocabulary has is that of storage for its modifier: a spice rack, but no coffee table."""
    known = vocabulary()
    if not known.is_furniture(kind):
        return is_place or kind in STORES
    return (
        known.lineage(kind)[-1] in ("closed storage", "open storage", "hanging storage", "container")
        and kind not in NAMED_OTHERWISE
    )


def _is_holder(words: list[str], is_place: bool) -> bool:
    kind = vocabulary().find(words)
    if kind and vocabulary().is_furniture(kind):
        facts = vocabulary().kind(kind)
        return bool(facts and facts.inside + facts.top >= 0.5)
    return len(words) == 1 and not HOLDERS.isdisjoint(forms(words))


def _is_furniture(name: str) -> bool:
    meaning = understand(name, furniture=True)
    return meaning.how != "modifier" and vocabulary().is_furniture(meaning.type)


def _telling(words: list[str]) -> list[str]:
    """The words without those that only describe or locate the place."""
    if _theme(words) or (vocabulary().find(words) and len(words) > 1 and not _is_furniture(" ".join(words))):
        return words
    kept = [word for word in words if word not in DESCRIPTIVE and len(word) > 1 and not word.isdigit()]
    phrase = " ".join(kept)
    return [] if not kept or (not _theme(kept) and (room_type(phrase) or _is_fixed(phrase))) else kept


def _is_fixed(phrase: str) -> bool:
    """A "sink cabinet" is at the sink, but a "bag hook" is for bags."""
    return _is_furniture(phrase) and "bag" not in vocabulary().lineage(understand(phrase, furniture=True).type)


def _types(words: list[str]) -> tuple[str, ...]:
    """The types that a phrase such as "camping gear" or "workout clothes" stands for."""
    if types := _theme(words) or (words[-1] in HOLDERS and _theme(words[:-1])):
        return types
    meaning = understand(" ".join(words))
    if meaning.how in ("exact", "alias"):
        return (meaning.type,)
    themed = [kind for word in words[:-1] for kind in _theme([word])]
    if meaning.how == "unknown" or not meaning.is_kind:
        return (*themed, *_theme(words[-1:])) or (() if meaning.how == "unknown" else (meaning.type,))
    narrowed = tuple(kind for kind in themed if vocabulary().is_member(kind, meaning.type))
    return narrowed or _theme(words[-1:]) or (meaning.type,)


def _theme(words: list[str]) -> tuple[str, ...]:
    return next((_themes()[form] for form in forms(words) if form in _themes()), ())


@cache
def _themes() -> dict[str, tuple[str, ...]]:
    rows = shipped_rows("vocabulary/purposes.csv")
    return {"".join(split(words)): tuple(row["for"].split(";")) for row in rows for words in row["words"].split(";")}
