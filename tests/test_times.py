"""Times mean what their writer meant, or are refused with the cause."""

import time
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.cli import main
from scenegraph_search.memory.times import TimeReader, seconds

NOW = "2025-04-02T08:00+02:00"  # a Wednesday


def unix(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.fixture(autouse=True, scope="module")
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        patch.setattr(time, "time", lambda: unix(NOW))
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "when",
    [
        "2025-03-31 18:30",
        " 2025-03-31\N{NO-BREAK SPACE}18:30 ",
        "2025-03-31 18.30",
        "2025-03-31 18.30.00",
        "2025-03-31 18h30",
        "2025-03-31 6.30pm",
        "2025-03-31_18-30-00",
        "2025-03-31-18-30-00",
        "2025:03:31 18:30:00",
        "2025-W14-1T18:30",
        "20250331T163000Z",
        "20250331_183000",
        "202503311830",
        "20250331183000",
        "2025-03-31 18:30 UTC+2",
        "2025-03-31 18:30 (UTC+2)",
        "2025-03-31 22:00 GMT+5:30",
        "2025-03-31 11:30 utc\N{MINUS SIGN}5",
        "2025-03-31 18:30:00 +0200 CEST",
        "2025-03-31T18:30+02:00[Europe/Berlin]",
        "2025-04-01 01:30 Asia/Tokyo",
        "2025-03-31 17:30 CET",
        "2025-03-31 9:30 a.m. PDT",
        "Mon Mar 31 2025 18:30:00 GMT+0200",
        "Mon Mar 31 2025 12:30:00 GMT-0400 (Eastern Daylight Time)",
        "Mon, 31 Mar 2025 16:30:00 GMT",
        "Mon Mar 31 18:30:00 CEST 2025",
        "Mon Mar 31 16:30:00 +0000 2025",
        "Mon 31 Mar 18:30:00 CEST 2025",
        "31/Mar/2025:18:30:00 +0200",
        "Monday, March 31st, 2025 at 6:30\N{NARROW NO-BREAK SPACE}PM",
        "6:30 pm on 31 March 2025",
        "18.30 31.03.2025",
        "18:30 2025-03-31",
        "18.30 March 31 2025",
        "31-Mar-25 18:30",
        "31 Mar '25 18:30:0",
        "1830 Mar 31, 2025",
        "2025 Mar 31 1830",
        "31.03.2025, 18.30",
        "31. 3. 2025 18:30",
        "3/31/25 6:30 PM",
        "1743438600",
        "1743438600,0",
        "1743438600000",
        "1743438600000000000",
        "1.743438600000000000e+09",
        1743438600000,
        np.int64(1743438600),
        np.datetime64("2025-03-31T18:30"),
        pd.Timestamp("2025-03-31 18:30"),
    ],
)
def test_spellings_of_one_moment(when):
    assert seconds(when) == TimeReader().seconds(when) == unix("2025-03-31T16:30Z")


@pytest.mark.parametrize(
    ("when", "meant"),
    [
        (date(2025, 1, 5), "2025-01-05T00:00+01:00"),
        ("2025-01-05 12:10 am", "2025-01-05T00:10+01:00"),
        ("2025-01-05 12:10 pm", "2025-01-05T12:10+01:00"),
        ("2025-01-05 24:00", "2025-01-06T00:00+01:00"),
        ("2025-01-05+03:00", "2025-01-05T00:00+03:00"),
        ("2024-10-27 02:30 CET", "2024-10-27T02:30+01:00"),
        ("05.01.2025", "2025-01-05T00:00+01:00"),
        ("15.01.25", "2025-01-15T00:00+01:00"),
        ("now", NOW),
        ("today", "2025-04-02T00:00+02:00"),
        ("Yesterday", "2025-04-01T00:00+02:00"),
        ("yesterday at 6.30 pm", "2025-04-01T18:30+02:00"),
        ("noon yesterday", "2025-04-01T12:00+02:00"),
        ("the day before yesterday", "2025-03-31T00:00+02:00"),
        ("last night", "2025-04-01T22:00+02:00"),
        ("this morning", NOW),
        ("Saturday evening", "2025-03-29T19:00+01:00"),
        ("last Wednesday", "2025-03-26T00:00+01:00"),
        ("half an hour ago", "2025-04-02T07:30+02:00"),
        ("96h ago", "2025-03-29T07:00+01:00"),
        ("four days ago", "2025-03-29T08:00+01:00"),
        ("last month", "2025-03-02T08:00+01:00"),
    ],
)
def test_what_a_time_means(when, meant):
    assert seconds(when) == unix(meant)


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("25-03-04", "ambiguous"),
        ("24/03/25 10:00", "ambiguous"),
        ("25.03.04", "ambiguous"),
        ("01/02/2025", "two readings"),
        ("2025-03-31 18:30 CST", "several"),
        ("2025-03-31 18:30 Europe/Atlantis", "unknown zone"),
        ("2024-10-27 02:30", "clocks changed"),
        ("2025-03-30 02:30", "clocks changed"),
        ("Tue 31 Mar 2025", "is a Monday"),
        ("yesterday at 6", "am or pm"),
        ("1.74344E+12", "lost digits"),
        ("45747.77", "spreadsheet"),
        ("2025033118", "future"),
        *(
            (when, "not a time")
            for when in [
                "2025-13-02",
                "2025-03-31 18.5",
                "2025-03-31 18:30.5",
                "2025-03-31 18:30-19:00",
                "2025-03-31 18:30 UTC+5.5",
                "2025-03-31 18:30 am",
                "2025-03-31 24:30",
                "March 2025",
                "31 March 18:30",
                "March 31 18.30",
                "March 31 1830",
                "Monday 31 March",
                "9" * 5000,
                float("nan"),
                pd.NaT,
                [2025],
            ]
        ),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_doubtful_time_is_refused_with_its_cause(when, cause):
    with pytest.raises(sgs.Error, match=cause):
        seconds(when)


def test_the_local_zone_settles_an_abbreviation(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        read = seconds("2025-03-31 18:30 CST")
    time.tzset()
    assert read == unix("2025-03-31T18:30+08:00")


DATES = {"%Y-%m-%d": None, "%d %b %Y": None, "%A, %B %d, %Y": None, "%d/%m/%Y": True, "%m/%d/%y": False}
CLOCKS = ["%H:%M:%S %z", "%H.%M.%S GMT%z", "%I:%M:%S %p %Z"]


@given(st.integers(0, 2 * 10**9), st.integers(-48, 56), st.sampled_from(list(DATES)), st.sampled_from(CLOCKS))
def test_what_strftime_writes_is_read_back(moment, quarters, day, clock):
    written = datetime.fromtimestamp(moment, UTC).astimezone(timezone(timedelta(minutes=15 * quarters)))
    assert seconds(written.strftime(f"{day} {clock}"), DATES[day]) == moment


@pytest.mark.parametrize(
    ("option", "fits", "other"),
    [("--month-first", "03/02/2025", "13/02/2025"), ("--day-first", "02.03.2025", "02.13.2025")],
)
def test_a_stated_order_is_enforced(tmp_path, option, fits, other):
    log, memory = tmp_path / "log.csv", sgs.Memory(tmp_path / "home.db")
    command = ["memory", "import", "studio", str(log), "--memory", str(memory.path), option]
    log.write_text(f"object,place,time\nmug,desk,{fits}\nmug,sofa,{other}\n")
    assert f"log.csv:3: '{other}' does not have the" in CliRunner().invoke(main, command).stderr
    log.write_text(f"object,place,time\nmug,desk,{fits}\n")
    assert CliRunner().invoke(main, command).exit_code == 0
    assert [seen.time for seen in memory.observations()] == [unix("2025-03-02T00:00+01:00")]


@pytest.mark.parametrize("first", ["13/02/2025", "03.02.2025"])
def test_a_log_keeps_to_one_order(first):
    reader = TimeReader()
    for text in first, "02/02/2025", "2025-02-14", "Feb 14 2025":
        reader.seconds(text)
    with pytest.raises(sgs.Error, match=f"{first}.*different orders"):
        reader.seconds("02/14/2025")


def test_a_log_cannot_say_yesterday():
    with pytest.raises(sgs.Error, match="when it was written"):
        TimeReader().seconds("yesterday")


def test_commands_take_relative_times(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "--memory", str(tmp_path / "home.db")]).stdout

    assert "2025-04-01 19:00" in run("remember", "studio", "mug", "desk", "--when", "yesterday evening")
    assert "mug" not in run("memory", "list", "--before", "yesterday")
    assert "forgotten: 1" in run("memory", "forget", "--before", "today")
