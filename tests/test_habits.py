"""Habits: the hour of the day, habits that change, and the places where a household's things turn up."""

import json
import time
from datetime import datetime, timedelta
from functools import cache
from itertools import pairwise, product
from math import cos, exp, inf, pi

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st

from scenegraph_search import Memory, explain, load, where
from scenegraph_search.cli import main
from scenegraph_search.knowledge import vocabulary
from scenegraph_search.memory import Observation
from scenegraph_search.reasoning.habits.constants import HOUR, LEARNING
from scenegraph_search.reasoning.habits.learning import learn
from scenegraph_search.reasoning.persistence import DAY, HALF_LIVES

SOFA, DESK, BED = "living room/sofa", "living room/desk", "living room/bed"
ROUND = {7: BED, 13: DESK, 20: SOFA}
START = datetime(2024, 1, 1)


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    """Central Europe, whose clocks went forward on 31 March 2024."""
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()
    learn.cache_clear()


@pytest.fixture
def home():
    return load("studio")


@pytest.fixture
def memory(tmp_path):
    return Memory(tmp_path / "memory.db")


def at(day, hour):
    return (START + timedelta(days=day, hours=hour)).timestamp()


def sighting(place, when, name="phone"):
    return Observation(name, place, "on", when, True)


def miss(place, when, name="phone"):
    return Observation(name, place, "", when, False)


def rounds(days, places=ROUND):
    return [sighting(place, at(day, hour)) for day in days for hour, place in places.items()]


def chance(home, memory, place, when, name="phone"):
    return sum(each.probability for each in where(home, name, memory=memory, when=when).places if each.place == place)


@pytest.mark.parametrize("day", [28, 40])
def test_the_hour_decides(home, memory, day):
    memory.add(home, rounds(range(28)))
    for hour, place in ROUND.items():
        assert chance(home, memory, place, at(day, hour)) > 0.85
        assert chance(home, memory, place, at(day, hour + 0.5)) > 0.8


def test_explain_and_the_commands_follow_the_hour(home, memory):
    memory.add(home, rounds(range(28)))
    for hour, place in ROUND.items():
        when = f"2024-01-29 {hour}:00"
        (top,) = explain(home, "phone", top=1, memory=memory, when=when)
        assert top.place == place
        assert top.factors["habit"] > 1 and "habit" in top.reason
        for command in "where", "explain":
            result = CliRunner().invoke(
                main, [command, "studio", "phone", "--memory", memory.path, "--when", when, "--json"]
            )
            printed = json.loads(result.stdout)
            assert (printed["places"] if isinstance(printed, dict) else printed)[0]["place"] == place


def test_a_fresh_sighting_beats_the_hour_and_the_routine_then_goes_on(home, memory):
    memory.add(home, [*rounds(range(28)), sighting(SOFA, at(28, 7))])
    assert chance(home, memory, SOFA, at(28, 7.05)) > 0.8
    assert chance(home, memory, DESK, at(28, 13)) > 0.8


def test_a_miss_at_one_hour_says_little_of_another(home, memory):
    memory.add(home, [*rounds(range(28)), miss(DESK, at(28, 7))])
    assert chance(home, memory, DESK, at(28, 13)) > 0.85
    memory.add(home, [miss(DESK, at(28, 13))])
    assert chance(home, memory, DESK, at(28, 13.01)) < 0.7


def test_a_loose_routine_is_learned_across_midnight(home, memory):
    rng = np.random.default_rng(0)
    places = {0: BED, 12: DESK}
    memory.add(home, [sighting(places[h], at(day, h + rng.normal())) for day in range(21) for h in places])
    assert chance(home, memory, BED, at(25, 23.5)) > 0.8
    assert chance(home, memory, BED, at(25, 0.5)) > 0.8
    assert chance(home, memory, DESK, at(25, 12)) > 0.8


def test_a_routine_follows_the_local_clock(home, memory):
    memory.add(home, rounds(range(60, 88), {7: BED, 8: DESK, 9: SOFA}))
    assert chance(home, memory, DESK, at(92, 8)) > 0.8  # in summer time, when it is 7 by the winter's clock


def test_a_routine_is_learned_from_a_camera_that_reports_every_minute(home, memory):
    places = [BED, DESK, SOFA]
    memory.add(home, [sighting(places[m // 480 % 3], at(0, m / 60)) for m in range(7 * 24 * 60)])
    assert [chance(home, memory, place, at(12, hour)) > 0.8 for place, hour in zip(places, (4, 12, 20))] == [True] * 3


def test_a_routine_that_changes_is_followed(home, memory):
    changed = {7: DESK, 13: SOFA, 20: BED}
    memory.add(home, rounds(range(40)) + rounds(range(40, 47), changed))
    for hour, place in changed.items():
        assert chance(home, memory, place, at(48, hour)) > 0.6


@pytest.mark.parametrize(("looks_a_day", "moves"), [(3, 1), (3, 0.2), (24, 1), (24, 0.05)])
def test_a_thing_that_moves_at_random_is_given_no_routine(looks_a_day, moves):
    rng = np.random.default_rng(1)
    with_routine = 0
    for _ in range(40):
        count = 28 * looks_a_day
        places = rng.choice([BED, DESK, SOFA], count)[np.cumsum(rng.random(count) < moves) - 1]
        habit = learn(tuple(sighting(place, at(0, 24 * i / looks_a_day)) for i, place in enumerate(places)))
        with_routine += habit.at(at(30, 0)) != habit.at(at(30, 8))
    assert with_routine <= 1


def test_a_thing_that_is_always_seen_at_one_hour_has_no_routine():
    habit = learn(tuple(sighting(DESK if day < 40 else SOFA, at(day, 9)) for day in range(43)))
    assert habit.at(at(50, 9)) == habit.at(at(50, 21))


def test_one_day_is_no_routine(home, memory):
    memory.add(home, rounds([0]))
    assert chance(home, memory, DESK, at(900, 13)) == pytest.approx(chance(home, memory, DESK, at(900, 7)), abs=1e-3)


def test_a_usual_place_that_stays_empty_is_given_up(home, memory):
    memory.add(home, [(sighting if day < 40 else miss)(DESK, at(day, 9), "wrench") for day in range(50)])
    assert chance(home, memory, DESK, at(39, 10), "wrench") > 0.9
    assert chance(home, memory, DESK, at(400, 9), "wrench") < 0.3


def test_a_miss_is_believed_however_often_the_thing_was_seen_there(home, memory):
    memory.add(home, [(sighting if hour < 500 else miss)(DESK, at(0, hour), "wrench") for hour in range(501)])
    assert chance(home, memory, DESK, at(0, 500), "wrench") < 0.35


def test_one_old_sighting_still_comes_first(home, memory):
    memory.add(home, [sighting(BED, at(0, 9), "milk")])
    assert where(home, "milk", memory=memory, when=at(300, 9)).places[0].place == BED


def test_frames_of_one_glance_count_about_once():
    frames = learn(tuple(sighting(DESK, i / 10) for i in range(2000)))
    assert frames.shares == pytest.approx(learn((sighting(DESK, 0),)).shares, abs=0.05)


def test_two_instances_in_two_places_are_not_one_that_moves():
    habit = learn(tuple(sighting(place, at(day, 9)) for day in range(9) for place in (DESK, SOFA)))
    assert not habit.pace.any()


def clutter(places, when):
    """Things of many kinds, none of which is a target here."""
    names = sorted(vocabulary().objects)[::40][:32]
    return [sighting(places[number % len(places)], when, name) for number, name in enumerate(names)]


def test_an_unseen_thing_is_sought_where_things_turn_up(home, memory):
    memory.add(home, clutter([BED], at(0, 9)))
    usual = sum(each.probability for each in where(home, "zorblax").places if each.place == BED)
    assert chance(home, memory, BED, at(9, 9), "zorblax") > usual + 0.3 * (1 - usual)
    (top,) = explain(home, "zorblax", top=1, memory=memory, when=at(9, 9))
    assert top.factors["busy places"] > 1
    assert where(home, "milk", memory=memory, when=at(9, 9)).places[0].place == "kitchen/fridge"


def test_a_place_where_things_have_just_turned_up_comes_before_one_where_they_lie(home, memory):
    before = clutter([BED, BED, DESK], at(0, 9))
    now = [row._replace(time=at(1, 9), place=SOFA if row.place == DESK else BED) for row in before]
    memory.add(home, before + now)
    lately, later = (where(home, "zorblax", memory=memory, when=at(1, hour)).places[0].place for hour in (9.1, 20))
    assert (lately, later) == (SOFA, BED)


def test_busy_places_leave_a_listed_thing_alone(home, memory):
    memory.add(home, clutter([BED], at(0, 9)))
    assert where(home, "milk", memory=memory).chances == pytest.approx(where(home, "milk").chances)


def by_definition(rows):
    """The habit at each of some hours, and the pace, from the definition. Rows are hours apart."""
    events = []
    for row in rows:
        if row.seen or (events and row.place == events[-1].place):
            events.append(row)
    places = [*dict.fromkeys(event.place for event in events), None]

    def novelty(i):
        like = [e.time for e in events[:i] if (e.place, e.seen) == (events[i].place, events[i].seen)]
        return 1 - exp((like[-1] - events[i].time) / LEARNING.settling) if like else 1

    seen = {p: sum(novelty(i) for i, e in enumerate(events) if e.seen and e.place == p) for p in places}
    seen[None] = LEARNING.unseen
    usual = {p: count / sum(seen.values()) for p, count in seen.items()}
    weights = [novelty(i) * (1 if e.seen else LEARNING.hit_rate * usual[e.place]) for i, e in enumerate(events)]

    def says(event, place):
        if event.seen:
            return place == event.place
        return (place != event.place) * usual[place] / (1 - usual[event.place])

    def part(moment):
        clock = datetime.fromtimestamp(moment)
        return (60 * clock.hour + clock.minute) // 15

    def share(place, moment, past, width, all_day, is_trial):
        """At a time, by some events. Without a width the hour does not matter, and `all_day` is the prior."""
        there = (LEARNING.all_day if width else LEARNING.unseen) * all_day
        total = LEARNING.all_day if width else LEARNING.unseen
        for j in past:
            near = 1
            if width:
                angle = 2 * pi * (part(moment) - part(events[j].time)) / 96
                near = exp((cos(angle) - 1) / (2 * pi * width / DAY) ** 2)
                near *= not is_trial or events[j].time < moment - DAY / 2
            there += near * weights[j] * says(events[j], place)
            total += near * weights[j]
        return there / total

    @cache
    def forecast(i, start, width):
        chance = share(events[i].place, events[i].time, range(start, i), None, LEARNING.new_place, is_trial=True)
        if width:
            chance = share(events[i].place, events[i].time, range(start, i), width, chance, is_trial=True)
        return (1 - LEARNING.stray) * chance + LEARNING.stray * LEARNING.new_place

    def starts(width):
        """The joint chance of the events and of each start of the last habit, over every history of changes."""
        joint = [0] * len(events)
        for changes in product([False, True], repeat=len(events) - 1):
            start, chance = 0, 1
            for i, is_new in enumerate(changes, 1):
                change = 1 - exp((events[i - 1].time - events[i].time) / LEARNING.life) + LEARNING.restless
                change = min(change, LEARNING.most_change)
                start = i if is_new else start
                there = forecast(i, start, width)
                likelihood = there if events[i].seen else 1 - LEARNING.hit_rate * there
                chance *= (change if is_new else 1 - change) * likelihood ** weights[i]
            joint[start] += chance
        return joint

    width = max(LEARNING.widths, key=lambda each: sum(starts(each)))
    if LEARNING.rhythm_odds * sum(starts(width)) <= max(sum(starts(None)), sum(starts(inf))):
        width = None
    joint = starts(width)

    def mean(place, moment, width):
        prior = mean(place, moment, None) if width else LEARNING.familiar / (len(places) - 1)
        shares = [share(place, moment, range(start, len(events)), width, prior, False) for start in range(len(events))]
        return np.average(shares, weights=joint)

    shares = []
    for hour in ROUND:
        own = [mean(place, at(50, hour), width) for place in places[:-1]]
        most = max(*own, 1 - sum(own))
        capped = min(most, 1 - LEARNING.stray)
        shares += [capped if each == most else each * (1 - capped) / (1 - most) for each in own]
    pace = np.zeros(len(HALF_LIVES))
    for i, j in pairwise(i for i, event in enumerate(events) if event.seen):
        stay = LEARNING.reliable * 0.5 ** ((events[j].time - events[i].time) / HALF_LIVES)
        pace += np.log(stay * (events[i].place == events[j].place) + (1 - stay) * forecast(j, 0, width))
    return [*shares, *pace]


@given(st.lists(st.tuples(st.sampled_from([1, 5, 11, 24, 1500]), st.sampled_from("abc"), st.booleans()), max_size=7))
@example([(11, "b", True), (13, "a", True)] * 5 + [(11, "a", False)])  # a routine
@example([(24, "a", True)] * 5 + [(24, "b", True)] * 3)  # a change
def test_learning_agrees_with_enumeration(steps):
    rows = [sighting("a", at(0, 7))]
    for hours, place, seen in steps:
        rows.append((sighting if seen else miss)(place, rows[-1].time + hours * HOUR))
    habit = learn(tuple(rows))
    learned = [*(share for hour in ROUND for _, share in habit.at(at(50, hour))), *habit.pace]
    assert learned == pytest.approx(by_definition(rows))


@given(st.lists(st.tuples(st.floats(0, 3e7), st.sampled_from("abc"), st.booleans()), max_size=40), st.integers(1, 30))
def test_any_log_gives_probabilities(steps, repeats):
    rows = [sighting("a", at(0, 0))]
    for seconds, place, seen in steps * repeats:
        rows.append((sighting if seen else miss)(place, rows[-1].time + seconds))
    habit = learn(tuple(rows))
    assert (habit.shares > 0).all() and (habit.shares.sum(axis=1) < 1).all()
    assert np.isfinite(habit.pace).all()
