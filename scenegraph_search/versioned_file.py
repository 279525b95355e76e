"""Files that a program loads, changes and saves. Two programs that do so at once must not lose a change."""

from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from .errors import FileError
from .files import DRAFT_NAME, StrPath, read_text, write_atomically
from .overwriting import is_stream, real_path

MAX_BYTES = 512 * 2**20


class VersionedFile:
    """Knows what each file held when one object last read or wrote it."""

    def __init__(self) -> None:
        self._digests: dict[Path, bytes] = {}

    def read(self, path: StrPath) -> str:
        text = read_text(path, MAX_BYTES)
        self._digests[real_path(Path(path))] = _digest(text)
        return text

    def write(self, path: StrPath, text: str) -> None:
        """Raises FileError if the file has been changed since this has read or written it."""
        file = real_path(Path(path))
        if file not in self._digests or is_stream(Path(path)) or not file.is_file():
            write_atomically(path, text)
        else:
            try:
                with FileLock(file.with_name(f".{file.name[-DRAFT_NAME:]}.lock")):
                    self._check_unchanged(path, file)
                    write_atomically(path, text)
            except OSError as error:
                raise FileError.at(path, 0, f"Cannot write it: {error.strerror}.") from None
        self._digests[file] = _digest(text)

    def _check_unchanged(self, path: StrPath, file: Path) -> None:
        if self._digests[file] != _digest(file.read_text("utf-8-sig", errors="replace")):
            message = (
                "Another program has saved it since this one did, or loaded it. Load it again, or name another file."
            )
            raise FileError.at(path, 0, message)


def _digest(text: str) -> bytes:
    return sha256(text.strip().encode()).digest()
