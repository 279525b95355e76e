"""The searches that robots are driving, each under its own lock, and on disk if there is a folder."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from fastapi import HTTPException
from filelock import BaseFileLock, FileLock, Timeout

from ..errors import FileError
from ..files import StrPath, clear_drafts
from ..search import Search

MAX_SESSIONS = 500
KEPT_ENDED, KEPT_IDLE = 60, 24 * 3600  # seconds without a request, after which a session may make way for a new one
SUFFIX = ".search.json"
LOCK = ".lock"


@dataclass
class _Session:
    search: Search | None = None  # read from its file on first use
    used: float = field(default_factory=time.monotonic)
    ended: bool = False
    lock: Lock = field(default_factory=Lock)

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self.used > (KEPT_ENDED if self.ended else KEPT_IDLE)


class Store:
    """Owns its folder from now until `close`, or until the process ends in any way."""

    def __init__(self, folder: StrPath | None = None, limit: int = MAX_SESSIONS) -> None:
        self.folder = None if folder is None else Path(folder).absolute()
        self.limit = limit
        self._lock = Lock()
        self._sessions: dict[str, _Session] = {}
        self._ownership: BaseFileLock | None = None
        self.open()

    def open(self) -> None:
        """Take the folder, unless this store has it already, and list the sessions in it."""
        if self.folder is None or self._ownership:
            return
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            ownership = FileLock(self.folder / LOCK, thread_local=False)  # another thread may stop the server
            ownership.acquire(blocking=False)
            clear_drafts(self.folder, SUFFIX)
        except Timeout:
            message = "Another server keeps its sessions in this folder. Stop that one, or name another folder."
            raise FileError.at(self.folder, 0, message) from None
        except OSError as error:
            raise FileError.at(self.folder, 0, f"Cannot keep sessions in it: {error.strerror}.") from None
        self._ownership = ownership
        self._sessions = {file.name.removesuffix(SUFFIX): _Session() for file in self.folder.glob(f"*{SUFFIX}")}

    def close(self) -> None:
        """Give the folder up, once the requests that are writing to it have ended."""
        ownership = self._ownership
        if ownership is None:
            return
        self._ownership = None
        for session in list(self._sessions.values()):
            with session.lock:
                session.search = None
        ownership.release()

    def ids(self) -> list[str]:
        return list(self._sessions)

    def add(self, search: Search) -> str:
        id = secrets.token_hex(12)
        with self._lock:
            if len(self._sessions) >= self.limit:
                self._make_room()
            self._sessions[id] = _Session(search)
        try:
            with self.use(id, save=True):
                return id
        except Exception:
            self._sessions.pop(id, None)
            raise

    @contextmanager
    def use(self, id: str, save: bool = False) -> Iterator[Search]:
        """One request at a time has a search. With `save`, its change is on disk when this ends, or else undone."""
        session = self._find(id)
        with session.lock:
            self._find(id).used = time.monotonic()  # it may have been removed during the wait
            search = Search.load(self._file(id)) if session.search is None else session.search
            is_saved = save and self.folder is not None
            session.search = None if is_saved else search  # if anything fails, the next request reads the file
            yield search
            ended = search.done and not search.state.candidates  # someone may still be checking a candidate
            if is_saved:
                self._save(id, search)
            session.search = search
            session.ended = ended

    def remove(self, id: str) -> None:
        with self._find(id).lock:
            if self.folder:
                self._file(id).unlink(missing_ok=True)
            self._sessions.pop(id, None)

    def _save(self, id: str, search: Search) -> None:
        try:
            search.save(self._file(id))
        except FileError as error:
            cause = error.problems[0].message  # without the path, which is not the client's to know
            logging.getLogger(__name__).error("%s", error)
            message = f"The session's file was not saved. {cause} This request changed nothing: send it again later."
            raise HTTPException(507, message) from None

    def _find(self, id: str) -> _Session:
        if (session := self._sessions.get(id)) is None:
            raise HTTPException(404, "There is no such session. GET /sessions lists those that there are.")
        return session

    def _file(self, id: str) -> Path:
        assert self.folder
        if self._ownership is None:
            raise HTTPException(503, "The server is stopping. Send the request again once it is back.")
        return self.folder / f"{id}{SUFFIX}"

    def _make_room(self) -> None:
        stale = [(not s.ended, s.used, id) for id, s in list(self._sessions.items()) if s.is_stale]
        if not stale:
            raise HTTPException(429, f"There are {self.limit} sessions, the limit. DELETE those that are done with.")
        self.remove(min(stale)[2])
