"""Which files may be replaced. Every whole file that is read or written passes the guard that is in force."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from .errors import FileError

SQLITE_HEADER = b"SQLite format 3\0"
JOURNALS = ("-journal", "-wal", "-shm")  # what SQLite adds to a database's name, for the files that it keeps beside it
IS_INPUT = "This is an input of the command. Write to another file."


class Output(NamedTuple):
    """A file to write. `is_earlier` tells whether an existing file is an earlier result of the same kind."""

    path: Path
    is_earlier: Callable[[Path], bool] | None = None


class OutputGuard:
    """The rule for a Python program: it may replace any file but a database."""

    def reading(self, path: Path) -> None:
        """Note that a file is an input."""

    def writing(self, path: Path) -> None:
        """Raise FileError unless the file may be written."""
        if _belongs_to_database(real_path(path)):
            raise FileError.at(path, 0, "This file belongs to a memory or another database. Write to another file.")


class CommandGuard(OutputGuard):
    """The rule for a command: it never replaces an input, and other files only if forced or if it made them."""

    def __init__(self) -> None:
        self._inputs: set[object] = set()
        self._outputs: list[Output] = []
        self._force = False

    def declare(self, outputs: list[Output], force: bool) -> None:
        """Check the command's outputs before it starts its work."""
        self._outputs = outputs
        self._force = force
        for output in outputs:
            self._check(output)

    def reading(self, path: Path) -> None:
        if is_stream(path):
            return
        identity = _identity(path)
        self._inputs.add(identity)
        for output in self._outputs:
            if _identity(output.path) == identity:
                raise FileError.at(output.path, 0, IS_INPUT)

    def writing(self, path: Path) -> None:
        # A declared output is checked again, since the work may have taken hours. Any other can only be a new file.
        declared = (output for output in self._outputs if output.path == path)
        self._check(next(declared, Output(path)))

    def _check(self, output: Output) -> None:
        if not is_stream(output.path) and (fault := self._fault(output)):
            raise FileError.at(output.path, 0, fault)

    def _fault(self, output: Output) -> str | None:
        file = real_path(output.path)
        identity = _identity(file)
        if identity in self._inputs:
            return IS_INPUT
        if any(_identity(other.path) == identity for other in self._outputs if other is not output):
            return "This is another output of the command too. They need a file each."
        if file.is_dir():
            return "This is a folder. Name a file."
        if not file.parent.is_dir():
            return "Its folder does not exist."
        if not os.access(file.parent, os.W_OK):
            return "Its folder cannot be written to."
        if not _has_content(file):
            return None
        if self._force and output in self._outputs:
            return None
        if output.is_earlier is None:
            return "The file exists. Name another, or pass --force to replace it."
        if not output.is_earlier(file):
            return "The file is no earlier result of this kind. Name another, or pass --force to replace it."
        return None


_PYTHON_GUARD = OutputGuard()
_in_force: ContextVar[OutputGuard] = ContextVar("guard")


def guard() -> OutputGuard:
    """The guard that is in force."""
    return _in_force.get(_PYTHON_GUARD)


@contextmanager
def guarded_by(new: OutputGuard) -> Iterator[None]:
    token = _in_force.set(new)
    try:
        yield
    finally:
        _in_force.reset(token)


def real_path(path: Path) -> Path:
    """The file that a path leads to. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def is_stream(path: Path) -> bool:
    """Whether this is a device or a pipe, which has no content to lose."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def journals(database: Path) -> list[Path]:
    return [Path(f"{real_path(database)}{ending}") for ending in JOURNALS]


def _identity(path: Path) -> object:
    """Equal for all paths to one file, hard links included, whether or not it exists yet."""
    file = real_path(path)
    try:
        status = file.stat()
    except OSError:
        return file
    return status.st_dev, status.st_ino


def _has_content(file: Path) -> bool:
    return os.path.isfile(file) and file.stat().st_size > 0


def _belongs_to_database(file: Path) -> bool:
    for ending in JOURNALS:
        if file.name.endswith(ending):
            return _is_database(file) or _is_database(Path(str(file).removesuffix(ending)))
    return _is_database(file)


def _is_database(file: Path) -> bool:
    if not _has_content(file):
        return False
    with open(file, "rb") as opened:
        return opened.read(len(SQLITE_HEADER)) == SQLITE_HEADER
