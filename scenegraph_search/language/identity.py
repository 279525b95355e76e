"""Whether a label is the thing that was asked for. The listing, the search and memory all ask here."""

from enum import IntEnum
from typing import NamedTuple

from ..knowledge import Knowledge, Meaning
from ..knowledge.typos import read
from ..lexicon.spelling import same_word, split
from ..lexicon.vocabulary import vocabulary, word_cache
from ..lexicon.words import content_words, is_package, understand
from ..scene.schema import default_type
from .people import SPEAKER, split_owner

# Words that say nothing that could be checked on the thing.
IDLE = frozenset(
    split(
        "any another other one two three four five six few couple more all these those usual nice good damn bloody "
        "lost missing spare extra nearest closest"
    )
)
# A thing has one value of each of these, so another value is another thing.
ATTRIBUTES = [
    frozenset(split("red orange yellow green blue purple pink brown black white grey silver gold beige navy")),
    frozenset(split("big small medium")),
    frozenset(split("wooden plastic metal glass paper ceramic leather")),
    frozenset(split("clean dirty")),
    frozenset(split("empty full")),
    frozenset(split("old new")),
    frozenset(split("left right")),
]
STORED_IN_VESSELS = frozenset(["personal care", "personal item", "office supply", "hardware", "household supply"])
SYNONYMS = {"gray": "grey", "golden": "gold", "large": "big", "little": "small", "tiny": "small", "wood": "wooden"}


class Match(IntEnum):
    """Whether a label is the thing. MAYBE is for a label that says less than the request: "mug" for "blue mug"."""

    NO = 0
    MAYBE = 1
    YES = 2


class Description(NamedTuple):
    """What a name says of a thing."""

    meaning: Meaning
    words: tuple[str, ...]  # without its owner, articles and numbers
    attributes: frozenset[str]
    owner: str
    package: str  # the type of its package, as in "bottle of ketchup"


def identify(
    wanted: str,
    label: str,
    kind: str | None = None,
    *,
    holder: bool = False,
    particular: bool = False,
    knowledge: Knowledge | None = None,
) -> Match:
    """Whether the thing called `label`, which is of the type `kind` if that differs, is what `wanted` describes.

    Args:
        wanted: A person's words for the thing, in which clear typos are mended.
        label: The name that a home, a detector or a memory has for a thing.
        kind: The type of that thing, if its label does not say it.
        holder: Whether that thing is known to hold things, so that a "lego box" is a box.
        particular: Whether the wanted thing goes by its own name only.
        knowledge: Knowledge whose tables may declare labels and categories.

    Returns:
        `Match.YES`, `Match.NO`, or `Match.MAYBE` for a label that says less than the request.

    >>> identify("a drink", "cola").name, identify("blue mug", "mug").name, identify("coke", "pepsi").name
    ('YES', 'MAYBE', 'NO')
    """
    kind = kind or label
    if knowledge and not particular:
        declared = _by_tables(wanted, kind, knowledge)
        if declared is not None and not _same_name(wanted, label):
            return declared
    return _identify(wanted, label, kind, holder, particular)


@word_cache
def describe(name: str, typed: bool = False, holder: bool = False) -> Description:
    """Only in a name that a person `typed` are typos mended."""
    owner, rest = split_owner(name)
    meaning = read(rest) if typed else understand(rest, furniture=holder)
    words = content_words(meaning.read_as or rest)
    extra = {SYNONYMS.get(word, word) for word in meaning.extra} - IDLE
    if vocabulary().kind(meaning.type):  # a "TV remote control" says no more than the alias "TV remote"
        implied = {word for alias in vocabulary().synonyms(meaning.type) for word in alias.split()[:-1]}
        extra -= implied.difference(*ATTRIBUTES)
    package = "" if vocabulary().is_furniture(meaning.type) else _package(words)
    return Description(meaning, tuple(words), frozenset(extra), owner, package)


def _package(words: list[str]) -> str:
    """The type of the package in a name. A chocolate bar comes in no bar counter, and ice cream in no bathtub."""
    packages = [word for word in words if is_package(word)]
    kind = vocabulary().find(packages[-1:]) if packages and len(words) > 1 else None
    return kind if kind and is_package(kind) else ""


def _identify(wanted: str, label: str, kind: str, holder: bool, particular: bool) -> Match:
    asked = describe(wanted, typed=True)
    if _same_name(wanted, label):
        # A bare type names no certain thing.
        return Match.NO if particular and vocabulary().find(split(wanted)) else Match.YES
    if particular or _is_numbered(wanted):
        return Match.NO
    return _compare(asked, default_type(label), kind, holder)


@word_cache
def _compare(asked: Description, label: str, kind: str, holder: bool) -> Match:
    seen = _describe_label(label, kind, holder)
    by_type = _by_type(asked, seen)
    match = min(by_type, _by_attributes(asked, seen), _by_owner(asked.owner, seen.owner))
    unasked = seen.attributes - asked.attributes - set(asked.words)
    # "Bowl" may be the salad bowl, but "sweet bowl" says that it is another.
    if (by_type is Match.MAYBE and _named_types(unasked)) or _is_storage_for(unasked, seen.meaning.type):
        match = Match.NO
    if match < Match.YES and label != kind:  # "old pine thing" may be asked for by that name, or as a table
        named = describe(label, holder=holder)
        if named.words == asked.words:
            return _by_owner(asked.owner, named.owner)
    return match


def _describe_label(label: str, kind: str, holder: bool) -> Description:
    """The type says what it is, and the name may say more."""
    typed = describe(kind, holder=holder)
    named = describe(label, holder=holder)
    if named.meaning.type == typed.meaning.type and not typed.meaning.variety:
        return named._replace(attributes=named.attributes | typed.attributes, owner=named.owner or typed.owner)
    more = {SYNONYMS.get(word, word) for word in named.words} - set(typed.words)
    return typed._replace(attributes=typed.attributes | more, owner=named.owner or typed.owner)


def _by_type(asked: Description, seen: Description) -> Match:
    wanted = asked.meaning
    found = seen.meaning
    if _same_words(asked.words, seen.words):
        return Match.YES
    if "unknown" in (wanted.how, found.how) or _is_vague(wanted) or _is_vague(found):
        return _by_words(asked, seen)
    if wanted.type == found.type:
        return _by_variety(wanted, found)
    known = vocabulary()
    if not wanted.variety and known.is_member(found.type, wanted.type):
        return Match.YES if found.is_kind or wanted.type in known.lineage(found.type) else Match.NO
    if not wanted.variety and seen.package == wanted.type:  # a bottle of water is a bottle
        return Match.YES
    if seen.package and _same_words(asked.words, seen.words[:-1]):  # a water bottle may be empty
        return Match.MAYBE
    if found.variety:
        return Match.MAYBE if _is_state_of(found, wanted) else Match.NO
    if known.is_member(wanted.type, found.type) or _is_state_of(wanted, found):
        return Match.MAYBE
    if asked.package == found.type and not wanted.type.endswith(found.type) and len(seen.words) == 1:
        return Match.MAYBE  # a bottle may be that of ketchup, but a bag is no bin bag
    return Match.MAYBE if not wanted.variety and _are_namesakes(wanted.type, found.type) else Match.NO


def _by_variety(wanted: Meaning, found: Meaning) -> Match:
    if wanted.variety == found.variety:
        return Match.YES
    if not wanted.is_kind or not found.is_kind or (wanted.variety and found.variety):
        return Match.NO
    return Match.MAYBE if wanted.variety else Match.YES


def _by_words(asked: Description, seen: Description) -> Match:
    """Where the vocabulary does not know the head noun, a name is that noun with more or fewer modifiers."""
    wanted = tuple(word for word in asked.words if word not in IDLE)
    if _same_words(wanted, seen.words[-len(wanted) :]):
        return Match.YES
    if len(seen.words) > 1 and is_package(seen.words[-1]) and _same_words(wanted, seen.words[:-1]):
        return Match.YES
    if len(wanted) > 2 and is_package(wanted[0]) and _same_words(wanted[2:], seen.words):
        return Match.YES
    return Match.MAYBE if _same_words(wanted[-len(seen.words) :], seen.words) else Match.NO


def _by_attributes(asked: Description, seen: Description) -> Match:
    shown = seen.attributes | set(seen.words)
    missing = {word for word in asked.attributes if not any(same_word(word, other) for other in shown)}
    if not missing:
        return Match.YES
    for values in ATTRIBUTES:
        if missing & values and (seen.attributes - asked.attributes) & values:
            return Match.NO
    # Mango juice is not kiwi juice, though the vocabulary knows both only as juice.
    if _named_types(missing) and _named_types(seen.attributes - asked.attributes):
        return Match.NO
    return Match.MAYBE


def _by_owner(wanted: str, found: str) -> Match:
    if not wanted or same_word(wanted, found) or (wanted == SPEAKER and not found):
        return Match.YES
    return Match.NO if found else Match.MAYBE


def _by_tables(wanted: str, label: str, knowledge: Knowledge) -> Match | None:
    """What the user's tables decide, if anything: a category has its members, and two labels are two things."""
    for table in [*reversed(knowledge.tables), *knowledge.blend]:
        found = table.label(label)
        if found is None:
            continue
        categories = table.categories_of(found)
        if category := table.category(wanted):
            if categories:
                return Match.YES if category in categories else Match.NO
        elif (asked := table.label(wanted)) and asked != found:
            if categories and table.categories_of(asked):
                return Match.NO
            if _are_synonyms(describe(asked).meaning, describe(found).meaning):
                return Match.NO  # the table tells them apart
    return None


def _are_synonyms(one: Meaning, other: Meaning) -> bool:
    """Whether two words mean the same, however they were understood."""
    return one == other._replace(word=one.word, how=one.how)


def _is_storage_for(modifiers: frozenset[str], kind: str) -> bool:
    """A toothbrush mug or a key dish is a place for those, and is not what anyone means by a mug or a dish."""
    known = vocabulary()
    facts = known.kind(kind)
    if not facts or not facts.inside or facts.furniture:
        return False
    return any(known.lineage(other)[-1] in STORED_IN_VESSELS for other in _named_types(modifiers))


def _is_vague(meaning: Meaning) -> bool:
    """A "coffee stirrer" is kept like coffee, for want of anything better, but is no coffee."""
    return meaning.how == "modifier" and not meaning.is_kind and not meaning.variety


def _is_state_of(narrow: Meaning, wide: Meaning) -> bool:
    """Frozen corn is corn, though it is kept elsewhere."""
    return understand(narrow.variety).type == wide.type if narrow.variety else False


def _are_namesakes(a: str, b: str) -> bool:
    """Whether one type's name ends in the other's, within one category: "car key" and "key"."""
    known = vocabulary()
    short, long = sorted([a, b], key=len)
    parents = known.lineage(short)[1:2]
    is_sibling = bool(parents) and known.is_member(long, parents[0])
    return is_sibling and long.endswith(f" {short}") and not known.is_furniture(short)


def _named_types(words: frozenset[str] | set[str]) -> list[str]:
    """The types that some modifiers name. "Orange" and "glass" are taken for a colour and a material."""
    nouns = words.difference(*ATTRIBUTES)
    return [kind for word in nouns if (kind := vocabulary().find([word]))]


@word_cache
def _is_numbered(name: str) -> bool:
    """A trailing number picks one instance, unless it belongs to the name, as in WD-40."""
    words = split(name)
    return bool(words) and words[-1].isdigit() and not vocabulary().find(words)


def _same_name(a: str, b: str) -> bool:
    return _run_together(a) == _run_together(b)


@word_cache
def _run_together(name: str) -> str:
    return "".join(split(name))


def _same_words(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Whether two phrases differ in number at most, and do not mean two things by it as "glass" and "glasses" do."""
    if not a or not b or not same_word("".join(a), "".join(b)):
        return False
    return vocabulary().find(a) == vocabulary().find(b)
