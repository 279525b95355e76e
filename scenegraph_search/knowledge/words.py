"""From any word to a type that knowledge speaks of."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from ..errors import suggest
from ..scene import Node, Relation
from .spelling import split
from .vocabulary import vocabulary, word_cache

Finder = Callable[[Sequence[str]], str | None]
MAX_WORDS = 12
DETERMINERS = frozenset(["a", "an", "the", "my", "our", "your", "his", "her", "their", "some", "that", "this"])
PREPOSITIONS = frozenset(["of", "for", "with", "from", "in", "on", "by", "near", "at", "under", "and"])
# A bottle of shampoo is kept where shampoo is, not where bottles are.
PACKAGES = frozenset(
    "bag bar bottle box bunch can carton container jar loaf pack package packet pair piece roll sachet set slice tin "  # noqa: SIM905
    "tub tube".split()
)
# A state that decides where a thing of some categories is kept.
STATES = {"frozen": ({"food"}, "frozen food"), "dirty": ({"apparel", "linen"}, "laundry")}


class Meaning(NamedTuple):
    """How a word was understood."""

    word: str
    type: str  # a vocabulary type or, if `how` is unknown, the word in plain spelling
    how: Literal["exact", "alias", "head noun", "modifier", "neighbours", "unknown"]
    neighbours: tuple[tuple[str, float], ...] = ()  # types that stand in for an unknown word, with their shares

    def __str__(self) -> str:
        if self.how == "unknown":
            hint = suggest(self.type, vocabulary().names)
            return f"No knowledge of {self.word!r}: the answer rests on what furniture holds things in general.{hint}"
        if self.how == "neighbours":
            like, hint = ", ".join(name for name, _ in self.neighbours), suggest(self.type, vocabulary().names)
            return f"No knowledge of {self.word!r}: taken to be kept like {like}, its neighbours in meaning.{hint}"
        kind = vocabulary().kind(self.type)
        category = f" ({kind.parent})" if kind and kind.parent else ""
        by = {"exact": "", "alias": ", by an alias"}.get(self.how, f", by its {self.how}")
        return f"{self.word!r} is understood as {self.type}{category}{by}."


def content_words(text: str) -> list[str]:
    """The words of a name without articles, possessives and numbering."""
    words = split(text)
    return ([word for word in words if word not in DETERMINERS and not word.isdigit()] or words)[-MAX_WORDS:]


@word_cache
def understand(word: str, furniture: bool = False) -> Meaning:
    """Resolve the name of an object, or of a piece of `furniture`, whose head noun is never mere packaging.

    >>> understand("my red CoffeeMugs_2").type, understand("kitchencounter").type
    ('mug', 'counter')
    """
    find, words = vocabulary().find, content_words(word)
    if found := find(split(word)) or find(words):
        same = "".join(words).startswith("".join(split(found))[:-2]) and len("".join(words)) <= len(found) + 3
        return Meaning(word, found, "exact" if same else "alias")
    for word_of_state, (categories, kept_like) in STATES.items():
        if word_of_state in words[:-1]:
            plain = understand(" ".join(w for w in words if w != word_of_state))
            if not categories.isdisjoint(vocabulary().lineage(plain.type)):
                return Meaning(word, kept_like, "modifier")
    head, rest = _cut(words)
    if not furniture and len(words) > 1 and _is_package(head[-1]):
        contents = rest or head[:-1]
        if rest and (found := find([*contents, head[-1]])):
            return Meaning(word, found, "alias")
        if (found := _head_noun(contents, find)) and not vocabulary().is_furniture(found):
            return Meaning(word, found, "modifier")
    if found := (find([*rest, *head]) if rest else None) or _head_noun(head, find):
        return Meaning(word, found, "head noun")
    for end in range(len(words) - 1, 0, -1):
        # A "sofa thing" may be anything, so only what can be carried is taken from a modifier.
        if (found := _head_noun(words[:end], find)) and vocabulary().is_furniture(found) == furniture:
            return Meaning(word, found, "modifier")
    return Meaning(word, " ".join(words) or word, "unknown")


@word_cache
def room_type(name: str) -> str | None:
    """The type of room that a name says, if it says one.

    >>> room_type("LivingRoom_2"), room_type("upstairs bathroom"), room_type("101")
    ('living room', 'bathroom', None)
    """
    find, words = vocabulary().find_room, content_words(name)
    return next(filter(None, (_head_noun(words[:end], find) for end in range(len(words), 0, -1))), None)


def usual_relation(holder: Node, opened: bool = True) -> Relation:
    """How a node holds a thing, where nothing says. What is seen at a closed one that is not `opened` lies on it."""
    if holder.closed and holder.parent:
        return "in" if opened else "on"
    kind = vocabulary().kind(understand(holder.type, True).type)
    return "in" if not holder.parent or (kind and kind.inside > kind.top) else "on"


def _cut(words: list[str]) -> tuple[list[str], list[str]]:
    """The words before a preposition, and those after it if it is `of` or `for`."""
    for i, word in enumerate(words[1:], 1):
        if word in PREPOSITIONS:
            return words[:i], words[i + 1 :] if word in ("of", "for") else []
    return words, []


def _head_noun(words: Sequence[str], find: Finder) -> str | None:
    return next(filter(None, map(find, _endings(words))), None)


def _endings(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """Ever shorter ends of a phrase, and then of its last word if that may be several run together."""
    yield from (words[start:] for start in range(len(words)))
    last, known = words[-1][-60:] if words else "", vocabulary()
    for cut in range(2, len(last) - 2):
        # A short ending alone proves nothing: a "muppet" is no pet.
        if (cut >= 3 and len(last) - cut >= 5) or known.find([last[:cut]]) or known.find_room([last[:cut]]):
            yield [last[cut:]]


def _is_package(word: str) -> bool:
    return not PACKAGES.isdisjoint([word, word.removesuffix("s"), word.removesuffix("es")])
