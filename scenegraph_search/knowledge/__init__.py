"""What is known of things in general: words, sizes, and where things are found."""

from .pool import Advice, Knowledge
from .table import Row, Table
from .vocabulary import Kind, Vocabulary, vocabulary
from .words import Meaning, understand

__all__ = ["Advice", "Kind", "Knowledge", "Meaning", "Row", "Table", "Vocabulary", "understand", "vocabulary"]
