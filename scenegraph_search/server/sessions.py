"""A `Search` over HTTP, for a robot in another process."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from ..errors import Error
from ..scene import to_dict
from ..search import Outcome, Search
from . import bodies
from .service import Json, Served
from .store import Store

MAX_REPORTS, MAX_SIGHTINGS = 5_000, 50_000  # of one session
router = APIRouter(prefix="/sessions", tags=["sessions"])


class State(BaseModel):
    id: str
    target: str
    understood: str
    done: bool
    outcome: Outcome | None
    found_at: str | None
    at: str = Field(description="The room or piece of furniture where the robot is.")
    steps: int = Field(description="How many actions have been reported.")
    seconds: float
    action: bodies.Step | None = Field(description="What to do next; null once the search is done.")

    @classmethod
    def of(cls, id: str, search: Search) -> "State":
        return cls(
            id=id,
            target=str(search.target),
            understood=search.understood,
            action=None if search.done else bodies.Step.model_construct(**search.next_action()._asdict()),
            **{name: getattr(search, name) for name in ("done", "outcome", "found_at", "at", "steps", "seconds")},
        )


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


Sessions = Annotated[Store, Depends(_store)]


@router.post("", status_code=201)
def begin(body: bodies.Begin, service: Served, store: Sessions) -> State:
    """Start a search. The answer holds its `id` and the first action."""
    search = Search(service.home_of(body), body.wanted, **service.route(body), **body.pick("budget"))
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
def report(id: str, body: bodies.Report, store: Sessions) -> State:
    """Say what came of an action, and get the next. A repeated report counts once, so it is safe to send again."""
    with store.use(id, save=True) as search:
        if len(search.reports) >= MAX_REPORTS or sum(len(r.seen) for r in search.reports) >= MAX_SIGHTINGS:
            raise Error(
                f"A session is limited to {MAX_REPORTS:,} reports and {MAX_SIGHTINGS:,} sightings. Start another."
            )
        search.report(body.action.to_action(), **body.pick(*bodies.Report.model_fields.keys() - {"action"}))
        return State.of(id, search)


@router.post("/{id}/reject")
def reject(id: str, store: Sessions, body: bodies.Rejection | None = None) -> State:
    """Say that what is at `found_at` is not the target, and go on. With its `place`, a repeat counts once."""
    with store.use(id, save=True) as search:
        place = body.place if body else None
        is_repeat = place != search.found_at and any(each.place == place for each in search.state.rejections)
        if place not in (None, search.found_at) and not is_repeat:
            raise Error(f"Nothing has been found at {place!r}, so there is nothing to reject.")
        if not is_repeat:
            search.reject()
        return State.of(id, search)


@router.get("/{id}/belief")
def belief(id: str, store: Sessions, top: Annotated[int | None, Query(ge=1)] = None) -> Json:
    """Where the target probably is by now, as `/where` answers."""
    with store.use(id) as search:
        return Json(search.belief.to_dict(top))


@router.get("/{id}/home")
def home(id: str, store: Sessions) -> Json:
    """The robot's map with all that it has seen, in the keys of an apartment file."""
    with store.use(id) as search:
        return Json({key: value for key, value in to_dict(search.home).items() if key != "map"})


@router.delete("/{id}", status_code=204)
def end(id: str, store: Sessions) -> None:
    """Forget a session."""
    store.remove(id)
