import json
from pathlib import Path

import numpy as np
import pytest

import scenegraph_search as sgs

pytest.importorskip("pyrobosim")
ROOT = Path(__file__).parents[1]


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    np.random.seed(0)
    import pyrobosim_robot

    return pyrobosim_robot


@pytest.fixture
def benchmark_script(example, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import pyrobosim_search

    return pyrobosim_search


def drive(example, target, closed=(), locked=(), driver=None, strategy="planner"):
    path = example.WORLDS / "test_world.yaml"
    world = example.load_world(path)
    for name in closed:
        assert world.close_location(name).is_success()
    for name in locked:
        assert world.lock_location(name).is_success()
    world.robots[0].reset_path_planner()
    home, robot = example.robots_map(path, world), sgs.Robot(hit_rate=1)
    assert not {thing.name for thing in world.objects} & {node.name for node in home.nodes.values()}
    search = sgs.Search(home, target, strategy=strategy, robot=robot, factors=[example.NoFloors()])
    driver = (driver or example.Driver)(world)
    steps = [(action.action, action.place, bool(report.get("failed"))) for action, report in driver.run(search)]
    return search, driver, steps


def test_a_container_is_opened(example):
    search, driver, steps = drive(example, "fuji", strategy="nearest")
    assert search.found_at == "kitchen/trash"
    assert steps[-2:] == [("open", "kitchen/trash", False), ("look", "kitchen/trash", False)]
    assert driver.world.get_location_by_name("trash").is_open
    assert "fuji" in [thing.name for thing in driver.robot.last_detected_objects]


def test_a_locked_hallway_fails_and_another_is_opened(example):
    halls = ["hall_bedroom_kitchen", "hall_bathroom_bedroom"]
    search, driver, steps = drive(example, "soda", closed=halls, locked=halls[:1])
    assert search.found_at == "bedroom/my_desk"
    assert [step for step in steps if step[0] == "open" and step[1] in halls] == [
        ("open", halls[0], True),
        ("open", halls[1], False),
    ]
    assert [driver.world.get_hallway_by_name(name).is_open for name in halls] == [False, True]


def test_what_is_locked_away_is_unreachable(example, benchmark_script):
    search, _, steps = drive(example, "fuji", locked=["trash"], driver=benchmark_script.QuickDriver)
    assert search.outcome == sgs.Outcome.UNREACHABLE
    assert ("open", "kitchen/trash", True) in steps


def test_a_goal_in_the_robots_own_cell_is_reached(example):
    world = example.load_world(example.WORLDS / "test_world.yaml")
    driver = example.Driver(world)
    driver.robot.set_pose(world.get_room_by_name("bathroom").graph_nodes[0].pose)
    assert driver.go(world.get_location_by_name("counter0"))
    assert driver.robot.at_object_spawn() and 0 < driver.metres < 0.1


def test_jumping_along_paths_measures_what_driving_does(example, benchmark_script):
    _, driven, steps = drive(example, "soda", strategy="nearest")
    _, jumped, same = drive(example, "soda", strategy="nearest", driver=benchmark_script.QuickDriver)
    assert steps == same and all("/" in place for _, place, _ in steps)  # the baseline searches no floor
    assert jumped.metres == pytest.approx(driven.metres)
    end = driven.robot.get_pose()
    assert driven.metres > np.hypot(end.x, end.y) > 3  # from the origin to the bedroom


def test_the_benchmark_repeats_and_no_strategy_beats_being_told(benchmark_script, tmp_path):
    queries = [
        {"target": "comb", "holders": ["bathroom_1/bathroomcounter_1", "bathroom_1/bathtub_1"]},
        {"target": "apple", "weights": {"bedroom_2/table_1": 2.5}},
    ]
    (tmp_path / "queries.jsonl").write_text("\n".join(map(json.dumps, queries)))
    path = benchmark_script.WORLDS / "pddlstream_simple_world.yaml"
    found = benchmark_script.candidates(tmp_path, sgs.import_file(path).home)
    assert list(found) == [("comb", "counter0", 1), ("apple", "desk0", 2.5)]
    first, second = (benchmark_script.measure(path, tmp_path, 4, seed=1) for _ in range(2))
    assert np.array_equal(first, second) and first.any()
    assert (first[:, :2] >= first[:, 2:] - 0.1).all()  # paths run between the centres of 5 cm cells
