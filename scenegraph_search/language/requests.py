"""A request in a person's words: the thing, and what is said of where it is."""

import re
from dataclasses import dataclass

from ..errors import Error
from ..lexicon.vocabulary import vocabulary, word_cache
from ..lexicon.words import content_words
from .hints import Hint, hint_of
from .identity import describe
from .people import is_person
from .relations import PREPOSITION, tidy

MAX_REQUEST = 500  # characters
ARTICLES = re.compile(
    r"^(?:(?:(?:one|some|any|a couple|a few|each) of|the|an?|some|any|that|this|those|these|another) (?!\d+$))+(?=\S)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Request:
    """What a sentence asks for.

    Attributes:
        text: The sentence as it was given.
        object: The user's words for the thing, with its attributes and its owner.
        hints: What the sentence says of where the thing is.
        ignored: The parts of the sentence that were not used, such as where the thing should be taken.
        alternatives: The words for other things that would do as well.
        is_person: Whether it asks for a person and not for a thing, as "meet Fleur in the kitchen" does.
    """

    text: str
    object: str
    hints: tuple[Hint, ...] = ()
    ignored: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()
    is_person: bool = False

    @staticmethod
    def parse(text: str) -> "Request":
        """Read a sentence in English, or just the name of a thing.

        Raises `sgs.Error` if the text is empty or longer than 500 characters.

        >>> request = Request.parse("Could you take dad's blue mug from the desk in the study to the kitchen?")
        >>> request.object, [str(hint) for hint in request.hints], request.ignored
        ("dad's blue mug", ['at desk in the study'], ('to the kitchen',))
        >>> request.owner, request.attributes
        ('dad', ('blue',))
        """
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_REQUEST:
            raise Error(f"Name the object to look for, in at most {MAX_REQUEST} characters.")
        return _parse(text)

    @property
    def owner(self) -> str:
        """Whose it is: a name, "my", or nothing."""
        return describe(self.object, typed=True).owner

    @property
    def attributes(self) -> tuple[str, ...]:
        """The words that tell it from others of its type."""
        return tuple(sorted(describe(self.object, typed=True).attributes))


@word_cache
def _parse(text: str) -> Request:
    sentence = tidy(text)
    if vocabulary().find(content_words(sentence)) and not PREPOSITION.match(sentence.partition(" ")[2]):
        return Request(text, _without_article(sentence.rstrip(".!?")))
    from .request_grammar import read_sentence

    read = read_sentence(sentence)
    thing, *alternatives = map(_without_article, read.things)
    return Request(
        text=text,
        object=thing,
        hints=tuple(hint_of(*said) for said in read.places),
        ignored=tuple(read.ignored),
        alternatives=tuple(alternatives),
        is_person=read.is_person or is_person(thing),
    )


def _without_article(thing: str) -> str:
    return ARTICLES.sub("", thing)
