"""With a camera, only what frames showed counts for the next task."""

from math import pi

import numpy as np
import pytest
from worlds import DAY, HOUR, act, chances, flat_world, paths_of

import scenegraph_search as sgs
from scenegraph_search.search.world import WorldModel

ROOM = """
rooms:
  kitchen:
    outline: [[0, 0], [8, 0], [8, 4], [0, 4]]
    in:
      counter: {position: [4, 2], size: [6, 0.6, 0.9], on: {wallet: {position: [6, 2]}}}
      table: {position: [7.5, 3.6], size: [0.8, 0.6, 0.75]}
"""
ROBOT = sgs.Robot(camera={"cell": 0.1})
COUNTER = "kitchen/counter"
LEFT = (2, 0.6, pi / 2, 0, -0.3)
RIGHT = (6, 0.6, pi / 2, 0, -0.3)
RIGHT_FROM_BEHIND = (6, 3.4, -pi / 2, 0, -0.3)


def frames(search, *poses, **report):
    for pose in poses:
        act(search, "look", "counter", pose=pose, **{"detections": []} | report)
    return search


def cells(search):
    return search.heat_maps["kitchen"].probabilities


@pytest.mark.parametrize("poses", [[LEFT], [LEFT, LEFT, LEFT], [LEFT, RIGHT, RIGHT_FROM_BEHIND, RIGHT]])
def test_frames_of_several_tasks_count_as_those_of_one_search(poses):
    home = ROOM.replace(", on: {wallet: {position: [6, 2]}}", "")
    world, _ = flat_world(home, robot=ROBOT)
    alone = frames(sgs.Search(world.home, "banana", robot=ROBOT), *poses)
    for pose in poses[:-1]:
        frames(world.search("umbrella"), pose)
    last = frames(world.search("banana"), poses[-1])
    for search in last, world.search("banana"):
        assert chances(search.belief) == pytest.approx(chances(alone.belief), abs=1e-5)
        np.testing.assert_allclose(cells(search), cells(alone), atol=1e-7)
    assert chances(world.where("banana")) == pytest.approx(chances(alone.belief), abs=1e-5)


def test_frames_fade_and_an_old_view_is_worth_only_what_may_have_changed():
    world, clock = flat_world(ROOM, robot=ROBOT)

    def missed(search):
        return search.state.coverage[0].room("kitchen").cells.target.likelihood[world_cells].max()

    first = frames(world.search("banana"), LEFT)
    world_cells = first.state.coverage[0].room("kitchen").cells.target.sides > 0
    assert missed(first) == pytest.approx(0.1)
    clock.time += DAY
    assert 0.3 < missed(world.search("banana")) < 0.7
    assert missed(frames(world.search("banana"), LEFT)) == pytest.approx(0.1)
    assert missed(world.search("banana")) == pytest.approx(0.1, abs=1e-4)


def test_a_thing_gives_way_only_to_frames_that_showed_its_spot():
    world, _ = flat_world(ROOM, robot=ROBOT)
    frames(world.search("umbrella"), LEFT, (2, 3.4, -pi / 2, 0, -0.3), RIGHT, RIGHT)
    assert paths_of(world, "wallet")
    frames(world.search("umbrella"), RIGHT_FROM_BEHIND)
    assert not paths_of(world, "wallet")
    assert chances(world.where("wallet"))[COUNTER] < chances(sgs.where(world.home, "wallet"))[COUNTER] + 0.1


def test_what_a_depth_image_shows_to_be_hidden_has_not_been_missed():
    world, _ = flat_world(ROOM, robot=ROBOT)
    before = chances(world.where("wallet"))[COUNTER]
    blocked = {"depth": np.full((48, 64), 0.4), "intrinsics": (55, 55, 31.5, 23.5)}
    frames(world.search("umbrella"), RIGHT, RIGHT_FROM_BEHIND, **blocked)
    assert paths_of(world, "wallet") and chances(world.where("wallet"))[COUNTER] == pytest.approx(before, abs=0.01)


@pytest.mark.parametrize(("first", "later"), [("umbrella", "ring"), ("ring", "pillow")])
def test_a_frame_counts_as_far_as_the_later_target_can_be_made_out(first, later):
    world, _ = flat_world(ROOM, robot=ROBOT)
    box = {"label": "lamp", "score": 0.1, "box": [0, 0, 4, 4]}
    frame = {"depth": np.full((120, 160), 3.0), "intrinsics": (140, 140, 79.5, 59.5), "detections": [box]}
    frames(world.search(first), LEFT, **frame)
    alone = frames(sgs.Search(world.home, later, robot=ROBOT), LEFT, **frame)
    answer = chances(world.where(later))[COUNTER]
    assert answer == pytest.approx(chances(alone.belief)[COUNTER], rel=0.01)
    assert (answer < 0.95 * chances(sgs.where(world.home, later))[COUNTER]) == (later == "pillow")


def test_a_thing_that_is_detected_in_each_task_stays_one():
    world, _ = flat_world(ROOM, robot=ROBOT)
    for target, x in ("umbrella", 2), ("mug", 2.05), ("banana", 1.95), ("mug", 2):
        frames(world.search(target), LEFT, detections=[{"label": "mug", "score": 0.95, "position": [x, 2, 0.95]}])
    assert len(paths_of(world, "mug")) == 1 and chances(world.where("mug"))[COUNTER] > 0.9


def test_a_saved_world_keeps_its_frames(tmp_path):
    world, clock = flat_world(ROOM, robot=ROBOT)
    frames(world.search("umbrella"), LEFT)
    clock.time += HOUR
    search = frames(world.search("banana"), RIGHT)
    world.save(tmp_path / "world.json")
    loaded = WorldModel.load(tmp_path / "world.json", clock=clock)
    assert loaded.resume().next_action() == search.next_action()
    np.testing.assert_allclose(cells(loaded.resume()), cells(search))
    np.testing.assert_allclose(cells(loaded.search("keys")), cells(world.search("keys")))
