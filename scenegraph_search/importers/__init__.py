"""Other tools' files, repaired into apartments."""

from .formats import Imported, import_data, import_file, scenes
from .source import Note

__all__ = ["Imported", "Note", "import_data", "import_file", "scenes"]
