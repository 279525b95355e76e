"""The spelling under which a memory files an object."""

from ..lexicon.spelling import split
from ..lexicon.vocabulary import word_cache
from ..lexicon.words import DETERMINERS, understand


@word_cache
def key(name: str) -> str:
    """One spelling for an object's name.

    >>> key("my Keys"), key("RedMug_2")
    ('key', 'red mug 2')
    """
    meaning = understand(name)
    words = [word for word in split(name) if word not in DETERMINERS]
    if meaning.how == "exact":
        words = [meaning.type, *filter(str.isdigit, words)]
    return " ".join(words) or name.strip()
