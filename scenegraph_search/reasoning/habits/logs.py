"""One log of each object, from a memory's rows and a robot's own."""

from collections.abc import Collection, Sequence

from ...memory import Observation
from ...memory.recollection import in_order
from ..last_seen import SETTLED
from .household import Logs


def merged(remembered: Sequence[Logs], own: Logs, own_times: Collection[float], now: float) -> Logs:
    """A row that both have counts once. `own_times` are those of the rows that the robot has written."""
    if len(remembered) == 1 and not (own or own_times):
        return dict(sorted(remembered[0].items()))
    rows: dict[str, dict[tuple[float, bool, str, str], Observation]] = {}
    for logs in *remembered, own:
        for key, log in logs.items():
            for row in log:
                if row.time <= now - SETTLED or not (logs is own or row.time in own_times):
                    rows.setdefault(key, {})[in_order(row)] = row
    return {key: [log[each] for each in sorted(log)] for key, log in sorted(rows.items())}
