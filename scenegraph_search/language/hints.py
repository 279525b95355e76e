"""What a person says of where a thing is, as plain values. No home is needed to read it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import Error, suggest
from ..lexicon.words import content_words
from .relations import ARTICLE, KINDS, PREPOSITION, RELATION_OF, RELATIONS, STOREY, USUAL

MAX_TEXT = 3000  # characters
ALTERNATIVE = re.compile(r",? n?or |, ", re.IGNORECASE)


@dataclass(frozen=True)
class Hint:
    """The target is `kind` (in, on, under, near, with, left of, not in...) `subject`, with some confidence.

    Args:
        kind: One of in, on, at, under, near, with, left of, right of, in front of and behind, with or without "not".
        subject: A person's words for a place or a thing, or for several with "or" between them.
        confidence: The probability that the hint holds, from 0 to 1. With the rest it says nothing.

    Raises:
        Error: If the kind is unknown, the subject has no word, or the confidence is no probability.
    """

    kind: str
    subject: str
    confidence: float = USUAL

    def __post_init__(self) -> None:
        if self.kind not in KINDS or not content_words(self.subject):
            known = ", ".join(RELATIONS)
            advice = suggest(self.kind, KINDS)
            raise Error(f"A hint is one of {known}, with or without 'not', and then a place or a thing.{advice}")
        if not 0 <= self.confidence <= 1:
            raise Error(f"A hint's confidence is from 0 to 1, or a percentage; not {self.confidence}.")

    def __str__(self) -> str:
        if self.relation == "at" and STOREY.match(self.subject):
            return f"not {self.subject}" if self.negated else self.subject
        return f"{self.kind} {self.subject}"

    @property
    def negated(self) -> bool:
        """Whether it says where the target is not."""
        return self.kind.startswith("not ")

    @property
    def relation(self) -> str:
        """Its kind without "not"."""
        return self.kind.removeprefix("not ")

    def alternatives(self) -> list[tuple[str, str]]:
        """The relation and the words of each place that the subject offers.

        >>> Hint("on", "sofa or under the bed").alternatives()
        [('on', 'sofa'), ('under', 'bed')]
        """
        relation = self.relation
        found: list[tuple[str, str]] = []
        for part in ALTERNATIVE.split(self.subject):
            if (said := PREPOSITION.match(part)) and found and part[said.end() :].strip():
                relation = RELATION_OF[said[0].lower()]
                part = part[said.end() :]
            found.append((relation, ARTICLE.sub("", part.strip())))
        return found

    @staticmethod
    def of(hint: "Hint | str") -> "Hint":
        """Read a phrase that gives one hint, and may end in a confidence. Raises `sgs.Error` for none or several.

        >>> Hint.of("to the left of the sofa, 60%"), Hint.of("Not in kitchen/fridge: 0.9").confidence
        (Hint(kind='left of', subject='sofa', confidence=0.6), 0.9)
        """
        if isinstance(hint, Hint):
            return hint
        hints = read_hints(hint).hints
        if len(hints) != 1:
            raise Error(f"{hint[:100]!r} gives {len(hints)} hints, and not one such as 'in the kitchen'.")
        return hints[0]


class Reading(NamedTuple):
    """The hints in some texts, and the parts of them that say nothing of a place."""

    hints: tuple[Hint, ...]
    ignored: tuple[str, ...]


def read_hints(texts: Iterable[Hint | str] | Hint | str) -> Reading:
    """The hints in whatever people said. Raises `sgs.Error` for a text beyond 3,000 characters or 100 clauses.

    >>> [str(hint) for hint in read_hints("I had it by the bed last night, not in the hall or the study").hints]
    ['near bed', 'not in hall or the study']
    """
    hints: list[Hint] = []
    ignored: list[str] = []
    for text in [texts] if isinstance(texts, str | Hint) else texts:
        reading = Reading((text,), ()) if isinstance(text, Hint) else _read(text)
        hints += reading.hints
        ignored += reading.ignored
    return Reading(tuple(hints), tuple(ignored))


def hint_of(relation: str, subject: str, negated: bool, confidence: float) -> Hint:
    return Hint(f"not {relation}" if negated else relation, subject, confidence)


def _read(text: str) -> Reading:
    from .hint_grammar import read_text

    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise Error(f"A hint is an sgs.Hint, or text of at most {MAX_TEXT} characters.")
    said, ignored = read_text(text, bare=True)
    return Reading(tuple(hint_of(*each) for each in said), tuple(ignored))
