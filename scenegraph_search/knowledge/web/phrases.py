"""The ways in which English says that a thing is somewhere."""

import re

from ...errors import Error
from ..spelling import HUMP
from ..words import DETERMINERS, understand

MAX_NAME = 100  # two names and a few words stay within MediaWiki's 300 characters
WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
PLURALS = [
    (r"(?<![su])s$", "s"),  # scissors, keys
    (r"mouse$", "mice"),
    (r"(?<=kni)fe$|(?<=shel|scar)f$|(?<=loa|lea)f$", "ves"),
    (r"(?<=[^aeiou])y$", "ies"),
    (r"(s|x|z|ch|sh|ato)$", r"\1es"),
    (r"$", "s"),
]


def spoken(name: str) -> str:
    """A name as it is written in a sentence. Lower case and bare words leave none of any service's operators.

    >>> spoken("my Coffee_Mug"), spoken("Knives"), spoken('salt OR "pepper"*')
    ('coffee mug', 'knife', 'salt or pepper')
    """
    words = WORD.findall(HUMP.sub(" ", name).lower())
    text = " ".join(words[1:] if len(words) > 1 and words[0] in DETERMINERS else words)
    if not text or len(text) > MAX_NAME:
        raise Error(f"A name to count takes a word, and at most {MAX_NAME} characters; not {name[:MAX_NAME]!r}.")
    meaning = understand(text)
    return meaning.type if meaning.how == "exact" or text == plural(meaning.type) else text


def plural(name: str) -> str:
    """
    >>> [plural(name) for name in ("glass", "knife", "battery", "scissors", "bar of soap")]
    ['glasses', 'knives', 'batteries', 'scissors', 'bars of soap']
    """
    head, of, rest = name.partition(" of ")
    ending, replacement = next(rule for rule in PLURALS if re.search(rule[0], head))
    return re.sub(ending, replacement, head, count=1) + of + rest


def place_phrases(relation: str, place: str) -> list[str]:
    """
    >>> place_phrases("in", "oven")
    ['in the oven', 'in an oven']
    """
    article = "an" if re.match(r"[aeio]|u(?![nst]i|te)", place) else "a"
    return [f"{relation} the {place}", f"{relation} {article} {place}"]


def pair_phrases(thing: str, relation: str, place: str) -> list[str]:
    return [f"{form} {at}" for form in dict.fromkeys([thing, plural(thing)]) for at in place_phrases(relation, place)]
