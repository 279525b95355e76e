"""Times as people and programs write them."""

import re
import time
import warnings
from datetime import UTC, datetime
from typing import TypeAlias

from ..errors import Error

When: TypeAlias = datetime | float | str | None
UNIX_TIME = re.compile(r"\d{9,10}([.,]\d+)?")


def seconds(when: When, day_first: bool | None = None) -> float:
    """Unix seconds. None is now, and a time without a zone is local.

    >>> seconds("1970-01-02T00:00Z"), seconds("2 Jan 1970 01:00 +0100")
    (86400.0, 86400.0)
    """
    try:
        if isinstance(when, str):
            when = float(when.replace(",", ".")) if UNIX_TIME.fullmatch(when) else _parse(when, day_first)
        moment = time.time() if when is None else when.timestamp() if isinstance(when, datetime) else when
        return datetime.fromtimestamp(moment, UTC).timestamp()  # in whole microseconds, as an export has it
    except (ValueError, ArithmeticError, OSError, Warning):
        raise Error(f"{str(when)[:60]!r} is not a time. Write it as 2025-03-31 18:30.") from None


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat()


def _parse(text: str, day_first: bool | None) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil.parser import parse

    year_first = bool(re.match(r"\d{4}", text))
    if day_first is None and re.match(r"\d\d?\.\d\d?\.", text):  # dots are written where the day comes first
        day_first = True
    orders = [False] if year_first else [False, True] if day_first is None else [day_first]
    with warnings.catch_warnings(action="error"):  # an unknown zone is only warned of
        if parse(text, default=datetime(2000, 1, 1)) != parse(text, default=datetime(2004, 3, 3)):
            raise ValueError  # part of the date is missing
        first, *others = {parse(text, dayfirst=order) for order in orders}
    if others:
        raise Error(f"{text!r} has two readings. Put the year first, or import with --day-first or --month-first.")
    return first
