"""A `Search` or a `Collection` over HTTP, for a robot in another process."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from ..scene import Home, to_dict
from ..search import Collection, Search
from ..search.stored import StorableLoop
from . import driving, robot_bodies
from .driving import State, TopQuery
from .service import Json, Served
from .store import Shelf

router = APIRouter(prefix="/sessions", tags=["sessions"])


async def _sessions(request: Request) -> Shelf[StorableLoop]:
    shelf: Shelf[StorableLoop] = request.app.state.store.sessions
    return shelf


Sessions = Annotated[Shelf[StorableLoop], Depends(_sessions)]


@router.post("", status_code=201)
def begin(body: robot_bodies.Begin, service: Served, store: Sessions) -> State:
    """Start a search, for one object or for several. The answer holds its `id` and the first action."""
    first_map = service.home_of(body)
    options = service.route(body) | body.pick("budget")
    search = Collection(first_map, body.targets, **options) if body.more else Search(first_map, body.wanted, **options)
    return state(store.add(search), store)


@router.get("")
def sessions(store: Sessions) -> list[str]:
    """The ids of all sessions."""
    return store.ids()


@router.get("/{id}")
def state(id: str, store: Sessions) -> State:
    """Where a search stands. Until its action is reported, asking again gives the same."""
    with store.use(id) as search:
        return State.of(id, search)


@router.post("/{id}/reports")
def report(id: str, body: robot_bodies.Report, store: Sessions) -> State:
    """Say what came of an action, and get the next. A repeated report counts once, so it is safe to send again."""
    with store.use(id, save=True) as search:
        notes = driving.report(search, body)
        return State.of(id, search, notes)


@router.post("/{id}/reject")
def reject(id: str, store: Sessions, body: robot_bodies.Rejection | None = None) -> State:
    """Say that what is at `found_at` is not the target, and go on. With its `place`, a repeat counts once."""
    with store.use(id, save=True) as search:
        driving.reject(search, body)
        return State.of(id, search)


@router.get("/{id}/belief")
def belief(id: str, store: Sessions, top: TopQuery = None) -> Json:
    """Where the target probably is by now, as `/where` answers; for several, as `/where-all` does."""
    with store.use(id) as search:
        return driving.belief(search, top)


@router.get("/{id}/home")
def home(id: str, store: Sessions) -> Json:
    """The robot's map with all that it has seen, in the keys of an apartment file."""
    with store.use(id) as search:
        return as_file(search.home)


@router.delete("/{id}", status_code=204)
def end(id: str, store: Sessions) -> None:
    """Forget a session."""
    store.remove(id)


def as_file(home: Home) -> Json:
    """Without the path of its map, which is not the client's to know."""
    return Json({key: value for key, value in to_dict(home).items() if key != "map"})
