"""The ways in which English says that a thing is somewhere."""

import re

from ...errors import Error
from ...lexicon.spelling import HUMP
from ...lexicon.words import DETERMINERS, understand
from .capitals import capitalize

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
# An oven, an urn, a utility room; by the names of their letters, an HDMI cable but a USB hub and a SIM card.
VOWEL_SOUND = re.compile(r"[aeioAEIOX]|[uU](?![nst]i|te)[a-z]|[FHLMNRS](?![AIO])[A-Z\d]")


def spoken(name: str) -> str:
    """A name as it is written in a sentence. Bare words leave none of any service's operators.

    >>> spoken("my Coffee_Mug"), spoken("Knives"), spoken('salt OR "pepper"*')
    ('coffee mug', 'knife', 'salt or pepper')
    >>> spoken("TVStand"), spoken("ipads")
    ('TV stand', 'iPads')
    """
    words = WORD.findall(HUMP.sub(" ", name.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")))
    start = 1 if len(words) > 1 and words[0].lower() in DETERMINERS else 0
    text = " ".join(words[start:]).lower()
    if not text or len(text) > MAX_NAME:
        raise Error(f"A name to count takes a word, and at most {MAX_NAME} characters; not {name[:MAX_NAME]!r}.")
    meaning = understand(text)
    if meaning.how == "exact" or text == plural(meaning.type):
        text = meaning.type
    return capitalize(text, typed=words)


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
    article = "an" if VOWEL_SOUND.match(place) else "a"
    return [f"{relation} the {place}", f"{relation} {article} {place}"]


def pair_phrases(thing: str, relation: str, place: str) -> list[str]:
    return [f"{form} {at}" for form in dict.fromkeys([thing, plural(thing)]) for at in place_phrases(relation, place)]
