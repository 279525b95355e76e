"""What a place's name says that it is for, and how well a thing fits that."""

import re
from functools import cache
from typing import NamedTuple

from ..knowledge import Meaning
from ..knowledge.companions import SIBLING, affinity
from ..lexicon.spelling import forms, same_word, split
from ..lexicon.vocabulary import amounts, shipped_rows, vocabulary, word_cache
from ..lexicon.words import PREPOSITIONS, content_words, is_package, understand
from .identity import ATTRIBUTES
from .people import split_owner

# Nouns that say only that things are kept there.
HOLDERS = frozenset(
    split(
        "stuff things bits gear kit supplies area zone spot place section space storage holder stand unit "
        "tin pot jar dish bowl tray tub case pouch folder block mug cup crock wall rail tote stash net tree "
        "accessories products items essentials equipment goods"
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
LINK = re.compile(r" (for|of|with) ", re.IGNORECASE)
MAX_NAME_WORDS = 8
MOSTLY = 0.6
MAX_RELATED = 3  # of a purpose's types, the first few say what it is mainly about
BY_CATEGORY = 0.8  # the fit falls by this factor for each step from a thing up to the category that is named
BY_WORD = 0.9  # "Christmas lights" in the "Christmas box"
BY_NOUN = 0.8  # a baking tray in the "tray cupboard"
BY_RELATION = 0.45  # underpants in the "sock drawer"


class Purpose(NamedTuple):
    """What a place is for."""

    types: tuple[str, ...]  # the types and categories that its name stands for
    words: tuple[str, ...]  # the words that say so, known or not
    wider: tuple[str, ...] = ()  # categories of which only some belong there: the clothes of "winter clothes"

    @property
    def is_exclusive(self) -> bool:
        """Whether other things are kept out of it, as they are not out of a junk drawer."""
        return bool(self.types) and "odds and ends" not in self.types


class Fit(NamedTuple):
    """From 0 to 1. The loose fit holds only in a room where such things are kept: no tea towel is on the towel rail."""

    sure: float
    loose: float


class Keeping(NamedTuple):
    """How a type of thing is kept, by common sense."""

    left_out: float  # how often it lies where it was used
    is_cold: bool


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
    wider = tuple(understand(phrase).type for phrase in said if understand(phrase).how == "head noun")
    return Purpose(types, said, wider) if types or said else None


def fit(meaning: Meaning, aim: Purpose) -> Fit:
    """How surely a place with this purpose is where such a thing belongs."""
    known = vocabulary()
    lineage = known.lineage(meaning.type)
    words = content_words(split_owner(meaning.read_as or meaning.word)[1])
    sure = max((BY_CATEGORY ** lineage.index(kind) for kind in aim.types if kind in lineage), default=0.0)
    if not sure and any(known.is_member(meaning.type, kind) for kind in aim.types):
        sure = BY_CATEGORY**2  # milk, which is kept as dairy, on the "drinks shelf"
    is_related = any(_are_related(meaning.type, kind) for kind in aim.types[:MAX_RELATED])
    loose = BY_RELATION if is_related or any(kind in lineage for kind in aim.wider) else 0.0
    for phrase in aim.words:
        said = phrase.split()
        if _is_called(said, words, meaning):
            loose = BY_NOUN
            sure = sure if aim.types else 1.0
        elif len(words) > len(said) and _modifies(said, words, aim):
            if sure:
                sure = max((1 + sure) / 2, BY_WORD)
            elif _is_distinctive(said):
                sure = BY_WORD
    return Fit(sure, loose)


def _are_related(one: str, other: str) -> bool:
    """Companions, or siblings in a narrow category: dairy and frozen food share only that they are food."""
    return affinity(one, other) >= (SIBLING if len(vocabulary().lineage(other)) > 2 else 2 * SIBLING)


def _is_called(said: list[str], words: list[str], meaning: Meaning) -> bool:
    """Whether the place's words end the thing's name, or another name for its type: a "card box" for birthday cards."""
    names = [words]
    if vocabulary().kind(meaning.type):
        names += map(split, vocabulary().synonyms(meaning.type))
    return any(same_word("".join(said), "".join(name[-len(said) :])) for name in names)


@word_cache
def keeping(kind: str) -> Keeping:
    rows = [_common_sense()[kin] for kin in vocabulary().lineage(kind) if kin in _common_sense()]
    left_out = next((row["left_out"] for row in rows if row["left_out"]), "0")
    places = amounts(next((row["stored_places"] for row in rows if row["stored_places"]), ""), 0.01)
    return Keeping(float(left_out) / 100, places.get("in fridge", 0) + places.get("in freezer", 0) >= MOSTLY)


@cache
def _common_sense() -> dict[str, dict[str, str]]:
    return {row["object"]: row for row in shipped_rows("commonsense/places.csv")}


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
    words = content_words(name)
    link = LINK.search(name.replace("_", " "))
    if link and not vocabulary().find(words):
        # A "drawer of socks" is for socks, but an open "bowl of flour" only has some in it.
        head = content_words(name[: link.start()])[-1:]
        is_for = link[1].lower() == "for" or is_place or (_is_furniture(" ".join(head)) and not is_package(head[0]))
        return name[link.end() :] if head and is_for and _is_holder(head) else ""
    if not PREPOSITIONS.isdisjoint(words[1:]):
        return ""
    whole = vocabulary().lookup(words) or (vocabulary().lookup(words[-2:]) if not is_place else None)
    if whole and not _is_made_for(whole.type, is_place):
        return ""
    is_bin = vocabulary().is_member(understand(name, furniture=True).type, "trash can")
    if is_bin and (whole or not _theme(words[:-1])):
        return ""  # no bottle is kept in the bottle bin, but the "camping bin" is storage
    spelled = split(CONJUNCTION.sub(" and ", name))
    spelled = [word for word in spelled if not word.isdigit()]
    for size in 2, 1:
        if len(words) > size and _is_holder(words[-size:]) and not _splits_name(words, size):
            return " ".join(spelled[:-size])
    return name if is_typed and not _is_furniture(name) else ""


def _splits_name(words: list[str], size: int) -> bool:
    """Whether a holder of several words would leave the rest of a name without sense: "board | game shelf"."""
    return size > 1 and bool(vocabulary().find(words[:-1]) or _theme(words[:-1]) or vocabulary().find(words[-size:-1]))


def _is_made_for(kind: str, is_place: bool) -> bool:
    """Whether a name that the vocabulary has is that of storage for its modifier: a spice rack, but no coffee table."""
    known = vocabulary()
    if not known.is_furniture(kind):
        return is_place or kind in STORES
    return (
        known.lineage(kind)[-1] in ("closed storage", "open storage", "hanging storage", "container")
        and kind not in NAMED_OTHERWISE
    )


def _is_holder(words: list[str]) -> bool:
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
    for size in 2, 1:  # the "hall shoe rack" is for shoes
        if len(kept) > size and vocabulary().find_room(kept[:size]) and not _theme(kept[:size]):
            kept = kept[size:]
    phrase = " ".join(kept)
    return [] if not kept or (not _theme(kept) and (vocabulary().find_room(kept) or _is_fixed(phrase))) else kept


def _is_fixed(phrase: str) -> bool:
    """A "sink cabinet" is at the sink, but a "bag hook" is for bags."""
    return _is_furniture(phrase) and "bag" not in vocabulary().lineage(understand(phrase, furniture=True).type)


def _types(words: list[str]) -> tuple[str, ...]:
    """The types that a phrase such as "camping gear" or "workout clothes" stands for."""
    if types := _theme(words):
        return types
    meaning = understand(" ".join(words))
    if meaning.how in ("exact", "alias"):
        return (meaning.type,)
    if len(words) > 1 and not HOLDERS.isdisjoint(forms(words[-1:])):
        return _types(words[:-1])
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
