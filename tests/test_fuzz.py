"""Random homes and random reports give a right result or our own error."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.search import STRATEGIES

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
THINGS = ["table", "drawer", "box", "shelf", "fridge", "mirror", "spoon", "bowl", "zork"]


def pick(rng, options):
    return options[rng.integers(len(options))]


def random_home(rng):
    """Connected rooms with any nesting, in which anything may be closed, placed or sized."""
    home, has_doors = sgs.Apartment(tidy=bool(rng.integers(2))), rng.random() < 0.7
    for k in range(rng.integers(1, 5)):
        outline = np.add([[0, 0], [4, 0], [4, 4], [0, 4]], [4 * k, 0]).tolist() if rng.random() < 0.5 else None
        room = home.add(pick(rng, ["kitchen", "bedroom", "r"]), closed=bool(rng.random() < 0.3), outline=outline)
        if k and has_doors:
            home.connect(room, pick(rng, home.rooms[:-1]))
    for name in [*rng.choice(THINGS, rng.integers(10)).tolist(), "wallet"]:
        parent = pick(rng, list(home.nodes))
        home.add(
            name,
            parent,
            pick(rng, ["in", "on"]),
            closed=bool(rng.random() < 0.3),
            position=rng.uniform(0, 8, 2).tolist() if rng.random() < 0.5 else None,
            size=rng.choice([0, 0.01, 0.5, 1.4], 3).tolist() if rng.random() < 0.3 else None,
        )
    return home


@settings(max_examples=150)
@given(seeds, st.sampled_from(list(STRATEGIES)), st.sampled_from(["default", "paper"]), st.booleans())
def test_a_perfect_detector_finds_the_target_in_any_home(rng, strategy, world, mapped):
    home, robot = random_home(rng), sgs.Robot(hit_rate=1)
    episode = sgs.simulate(home, "wallet", strategy=strategy, world=world, mapped=mapped, robot=robot)
    assert episode.success and not any(report.failed for report in episode.trace)
    assert sgs.plan(home, "key", strategy=strategy, robot=robot).found[-1] == pytest.approx(1)


@settings(max_examples=100)
@given(seeds)
def test_any_reports_leave_a_search_that_saves_and_ends(tmp_path_factory, rng):
    robot = sgs.Robot(hit_rate=pick(rng, [0.9, 1]), false_alarm_rate=pick(rng, [0, 0.1]), sees_rooms=rng.random() < 0.3)
    search = sgs.Search(random_home(rng), "key", strategy="ratio", robot=robot)
    for _ in range(12):
        places = [*search.home.nodes, "nowhere"]
        own = sgs.Action(pick(rng, ["go", "open", "look"]), pick(rng, places))
        seen = [
            {"name": pick(rng, [*THINGS, "a/b"]), "place": pick(rng, [None, None, *places])}
            | pick(rng, [{}, {"closed": True}, {"relation": "door"}, {"was": pick(rng, places)}, {"id": "7"}, {"x": 1}])
            for _ in range(rng.integers(3))
        ]
        try:
            action = own if search.done or rng.random() < 0.4 else search.next_action()
            search.report(action, seen, found=rng.random() < 0.05, failed=rng.random() < 0.2)
        except sgs.Error:
            continue
    search.save(path := tmp_path_factory.mktemp("fuzz") / "search.json")
    resumed = sgs.Search.load(path)
    assert resumed.home.nodes == search.home.nodes
    np.testing.assert_allclose(resumed.belief.chances, search.belief.chances, atol=1e-9)
    while not resumed.done:
        resumed.report(resumed.next_action())
        assert resumed.steps < 1000
