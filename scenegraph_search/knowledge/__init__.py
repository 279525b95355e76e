"""What is known of things in general: words, sizes, and where things are found."""

from .extending import add_type, add_types
from .pool import Advice, Knowledge
from .table import Row, Table
from .vocabulary import Kind, Vocabulary, vocabulary
from .words import Meaning, understand

__all__ = [
    "Advice",
    "Kind",
    "Knowledge",
    "Meaning",
    "Row",
    "Table",
    "Vocabulary",
    "add_type",
    "add_types",
    "understand",
    "vocabulary",
]
