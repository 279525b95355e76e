"""One log of each object, from a memory's rows and a robot's own."""

from collections.abc import Collection, Iterable

from ...memory import Observation
from ..last_seen import SETTLED
from .household import Logs


def merged(remembered: Iterable[Logs], own: Logs, own_times: Collection[float], now: float) -> Logs:
    """A row that both have counts once. `own_times` are those of the rows that the robot has written."""
    rows: dict[str, dict[tuple[float, str, str, bool], Observation]] = {}
    for logs in *remembered, own:
        for key, log in logs.items():
            for row in log:
                if row.time <= now - SETTLED or not (logs is own or row.time in own_times):
                    rows.setdefault(key, {})[row.time, row.place, row.relation, row.seen] = row
    return {key: [log[each] for each in sorted(log)] for key, log in sorted(rows.items())}
