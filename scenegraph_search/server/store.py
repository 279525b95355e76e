"""The searches that robots are driving, each under its own lock, and on disk if there is a folder."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from fastapi import HTTPException

from ..files import StrPath
from ..search import Search

MAX_SESSIONS = 500
KEPT_ENDED, KEPT_IDLE = 60, 24 * 3600  # seconds without a request, after which a session may make way for a new one
SUFFIX = ".search.json"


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
    def __init__(self, folder: StrPath | None = None, limit: int = MAX_SESSIONS) -> None:
        self.folder, self.limit, self._lock = None if folder is None else Path(folder), limit, Lock()
        self._sessions: dict[str, _Session] = {}
        if self.folder:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._sessions = {file.name.removesuffix(SUFFIX): _Session() for file in self.folder.glob(f"*{SUFFIX}")}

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
            self.remove(id)
            raise

    @contextmanager
    def use(self, id: str, save: bool = False) -> Iterator[Search]:
        """One request at a time has a search. With `save`, it is on disk before the request is answered."""
        with (session := self._find(id)).lock:
            self._find(id).used = time.monotonic()  # it may have been removed during the wait
            session.search = search = session.search or Search.load(self._file(id))
            yield search
            session.ended = search.done
            if save and self.folder:
                search.save(self._file(id))

    def remove(self, id: str) -> None:
        with self._find(id).lock:
            self._sessions.pop(id, None)
            if self.folder:
                self._file(id).unlink(missing_ok=True)

    def _find(self, id: str) -> _Session:
        if (session := self._sessions.get(id)) is None:
            raise HTTPException(404, "There is no such session. GET /sessions lists those that there are.")
        return session

    def _file(self, id: str) -> Path:
        assert self.folder
        return self.folder / f"{id}{SUFFIX}"

    def _make_room(self) -> None:
        stale = [(not s.ended, s.used, id) for id, s in list(self._sessions.items()) if s.is_stale]
        if not stale:
            raise HTTPException(429, f"There are {self.limit} sessions, the limit. DELETE those that are done with.")
        self.remove(min(stale)[2])
