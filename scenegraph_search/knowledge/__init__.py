"""What is known of things in general: words, sizes, and where things are found."""

from ..lexicon.vocabulary import Kind, Vocabulary, vocabulary
from ..lexicon.words import Meaning, kind_of, understand
from .extending import add_type, add_types
from .pool import Knowledge
from .shipped import SourcePrior
from .table import Row, Table

__all__ = [
    "Kind",
    "Knowledge",
    "Meaning",
    "Row",
    "SourcePrior",
    "Table",
    "Vocabulary",
    "add_type",
    "add_types",
    "kind_of",
    "understand",
    "vocabulary",
]
