"""Other tools' files, repaired into apartments."""

from .formats import Imported, import_data, import_file, scenes
from .registry import Importer, importers, register
from .source import Doorway, Entity, Note, SourceScene

__all__ = [
    "Doorway",
    "Entity",
    "Imported",
    "Importer",
    "Note",
    "SourceScene",
    "import_data",
    "import_file",
    "importers",
    "register",
    "scenes",
]
