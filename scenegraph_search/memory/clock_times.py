"""The time of day in a text, and its zone."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..errors import Error

# Hours east of UTC. CST and IST are left out, as each stands for several zones with many people.
ABBREVIATIONS = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0,
    "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9,
    "AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "BRT": -3, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "AKST": -9, "AKDT": -8, "HST": -10,
}  # fmt: skip
MAX_OFFSET = timedelta(hours=14)
NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "00:00"}
FILLER = re.compile(r"^(?:[-\s,.:;_@]|t(?= ?\d)|at\b|on\b)+|(?:[\s,.]|\bon|\buhr)+$", re.IGNORECASE)
CLOCK = re.compile(
    r"""
    (?P<hour>\d\d?)
    (?:
        (?P<mark>[:.h]|[-_](?=\d\d[-_]\d\d)|(?<=\d\d)) (?P<minute>\d\d|(?<=:)\d)
        (?: (?P=mark) (?P<second>\d\d|(?<=:)\d) (?P<fraction>[.,]\d+)? )?
    )?
    (?!\d)
    \ ? (?: (?P<half>[ap])\.?\ ?m\b\.? | (?P<unit>h|hrs|(?<=h\d\d)m)\b )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
OFFSET = re.compile(
    r"""
    (?:UTC|GMT|UT)?\ ? (?P<sign>[-+])\ ? (?P<hours>\d\d?) (?: :? (?P<minutes>[0-5]\d) )?
    (?: \ ?\(.*\) | \ ?\[.*\] | \ [a-z]{3,5} )?  # the zone's name, as JavaScript, Java and Go add it
    """,
    re.IGNORECASE | re.VERBOSE,
)


def on_day(day: date, text: str) -> datetime:
    """The moment on a day that a text such as `6.30 pm UTC+2` names. An empty text names the day's start."""
    text = FILLER.sub("", text.replace("\N{MINUS SIGN}", "-"))
    text = NAMED_TIMES.get(text.lower(), text)
    start = datetime.combine(day, time())
    clock = CLOCK.match(text)
    if clock is None:
        return start.replace(tzinfo=_zone(text, start))
    moment = start + _since_midnight(clock)
    moment = moment.replace(tzinfo=_zone(text[clock.end() :].strip(" ,"), moment))
    if moment.timestamp() != moment.replace(fold=1).timestamp():
        raise Error("came twice or never, as the clocks changed then. Add its offset from UTC, such as +02:00.")
    return moment


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour = int(clock["hour"])
    if clock["half"]:
        is_pm = clock["half"].lower() == "p"
        if hour > 12 and not is_pm:
            raise ValueError(clock[0])
        if hour <= 12:
            hour = hour % 12 + (12 if is_pm else 0)
    elif not (clock["minute"] or clock["unit"]) and hour <= 12 and not clock["hour"].startswith("0"):
        raise Error("may be before or after noon. Add am or pm, or the minutes.")
    minute = int(clock["minute"] or 0)
    second = int(clock["second"] or 0)
    fraction = float((clock["fraction"] or "0").replace(",", "."))
    elapsed = timedelta(hours=hour, minutes=minute, seconds=second + fraction)
    if minute > 59 or second > 59 or elapsed > timedelta(days=1):  # 24:00 is the end of the day
        raise ValueError(clock[0])
    return elapsed


def _zone(text: str, moment: datetime) -> tzinfo | None:
    """The zone that a text names; None, which is the local zone, for an empty one."""
    if not text:
        return None
    if text[0] in "([":
        text = text[1:].rstrip(")]")
    if offset := OFFSET.fullmatch(text):
        size = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        if size > MAX_OFFSET:
            raise ValueError(text)
        return timezone(size if offset["sign"] == "+" else -size)
    if re.fullmatch(r"[A-Za-z]+(/[\w+-]+)+", text):
        try:
            return ZoneInfo(text)
        except ZoneInfoNotFoundError:
            raise Error("names an unknown zone. Write it as Europe/Berlin, or as +02:00.") from None
    if not text.isalpha():
        raise ValueError(text)
    for fold in 0, 1:  # this machine's own abbreviation comes first: it settles what CST means
        local = moment.replace(fold=fold).astimezone()
        if local.tzname() == text.upper():
            return local.tzinfo
    if text.upper() not in ABBREVIATIONS:
        raise Error(f"ends in {text!r}, which is no zone or may be several. Write the zone as +02:00.")
    return timezone(timedelta(hours=ABBREVIATIONS[text.upper()]))
