"""Times as people and programs write them. A text is read whole or refused: no part of it is passed over."""

import numbers
import re
import time
import unicodedata
from datetime import UTC, date, datetime
from typing import TypeAlias

from ..errors import Error

When: TypeAlias = datetime | date | float | str | None
NUMBER = re.compile(r"(?P<whole>\d+)([.,]\d+)?|\d\.(?P<decimals>\d+)e\+?\d\d?")
PER_SECOND = {9: 1, 10: 1, 13: 10**3, 16: 10**6, 19: 10**9}  # the unit of a Unix time, by its number of digits
SECOND_DIGITS = 10
SERIAL_DIGITS = 5  # of the days since 1900
YEAR = 366 * 86400
MAX_LENGTH = 200


def seconds(when: When, day_first: bool | None = None) -> float:
    """Unix seconds. None is now, a time without a zone is local, and a day without a time is its start.

    >>> seconds("1970-01-02T00:00Z"), seconds("2 Jan 1970 01:00 UTC+1")
    (86400.0, 86400.0)
    """
    return TimeReader(day_first, relative=True).seconds(when)


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat()


class TimeReader:
    """Reads the times of one log, which must all have the day and the month in one order.

    Words such as "yesterday" are read only if `relative`, since a file does not say when it was written.
    """

    def __init__(self, day_first: bool | None = None, relative: bool = False) -> None:
        self.day_first = day_first
        self.relative = relative
        self._first_with_order: dict[bool, str] = {}

    def seconds(self, when: When) -> float:
        try:
            return datetime.fromtimestamp(self._read(when), UTC).timestamp()  # in whole microseconds, as in an export
        except Error as error:
            raise Error(f"{str(when)[:60]!r} {error}") from None
        except (ValueError, ArithmeticError, OSError):
            raise Error(f"{str(when)[:60]!r} is not a time. Write it as 2025-03-31 18:30.") from None

    def _read(self, when: When) -> float:
        if when is None:
            return time.time()
        if isinstance(when, datetime):
            return datetime.timestamp(when)  # pandas' own method would take a time without a zone for UTC
        if isinstance(when, numbers.Real):
            return float(when) / PER_SECOND.get(len(str(int(float(when)))), 1)
        text = " ".join(unicodedata.normalize("NFKC", str(when)).split())
        if len(text) > MAX_LENGTH:
            raise ValueError(text)
        unix_time = _unix_time(text.lower())
        return self._read_words(text) if unix_time is None else unix_time

    def _read_words(self, text: str) -> float:
        from . import clock_times, dates, relative_times  # a question that gives no time need not load their patterns

        written = dates.find(text, self.day_first)
        if written is None:
            moment = relative_times.read(text, datetime.fromtimestamp(time.time()))
            if not self.relative:
                raise Error("depends on when it was written. Give the date, as 2025-03-31 18:30.")
            return moment.timestamp()
        moment = clock_times.on_day(written.day, written.rest)
        if written.day_first is not None:
            if earlier := self._first_with_order.get(not written.day_first):
                raise Error(f"and the earlier {earlier!r} have the day and the month in different orders. Use one.")
            self._first_with_order.setdefault(written.day_first, text)
        return moment.timestamp()


def _unix_time(text: str) -> float | None:
    match = NUMBER.fullmatch(text)
    if match is None:
        return None
    if match["decimals"] and len(match["decimals"]) + 1 < SECOND_DIGITS:
        raise Error("has lost digits, as a spreadsheet shows a long number. Format the column as whole numbers.")
    number = float(text.replace(",", "."))
    digits = len(match["whole"] or str(int(number)))
    if digits == SERIAL_DIGITS:
        raise Error("is not a time, but may be a spreadsheet's number for a day. Format the column as dates.")
    if digits not in PER_SECOND:
        return None  # perhaps a date such as 20250331
    moment = number / PER_SECOND[digits]
    if moment > time.time() + YEAR:  # 2025033118 is not meant as a day in 2034
        raise Error("is far in the future as a Unix time. Write it as 2025-03-31 18:30.")
    return moment
