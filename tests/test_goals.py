"""Every action has a goal on free floor, facing its place."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import scenegraph_search as sgs
from scenegraph_search import Robot, Search
from scenegraph_search.scene.shapes import footprint

ROBOTS = [Robot(), Robot(camera={})]
SQUARE = [(0, 0), (6, 0), (6, 6), (0, 6)]


def room(**furniture):
    home = sgs.Apartment()
    home.add("kitchen", outline=SQUARE)
    for name, fields in furniture.items():
        home.add(name, "kitchen", **fields)
    return home


def actions_of(search, fails=lambda action: False):
    while not search.done:
        action = search.next_action()
        search.report(action, failed=fails(action))
        yield action


def opening(home, robot):
    return next(action for action in actions_of(Search(home, "milk", robot=robot)) if action.action == "open")


def off_axis(goal, point):
    return abs(math.remainder(math.atan2(point[1] - goal.y, point[0] - goal.x) - goal.yaw, math.tau))


@pytest.mark.parametrize("name", ["studio", "family-house"])
@pytest.mark.parametrize("robot", [Robot(radius=0.3), Robot(sees_rooms=True)])
def test_every_goal_is_on_free_floor_and_faces_its_place(name, robot):
    home = sgs.load(name)
    for action in actions_of(Search(home, "guitar", robot=robot, strategy="ratio")):
        spot = shapely.Point(action.goal[:2])
        storey = [each for each in home.rooms if home.nodes[each].floor == home.nodes[action.place.split("/")[0]].floor]
        rooms = [each for each in storey if shapely.Polygon(home.nodes[each].outline).contains(spot)]
        assert off_axis(action.goal, action.pose) < 0.01
        if action.action == "open" and "/" not in action.place:
            continue
        assert rooms == [action.place.split("/")[0]]
        assert shapely.LinearRing(home.nodes[rooms[0]].outline).distance(spot) >= robot.base_radius
        for path in home.children(rooms[0]):
            node = home.nodes[path]
            is_overhead = len(node.position or ()) == 3 and node.position[2] - node.size[2] / 2 > 1.2
            if node.size and max(node.size) >= 0.5 and node.size[2] > 0.05 and not is_overhead:
                assert shapely.Polygon(footprint(home, path)).distance(spot) >= robot.base_radius


@settings(max_examples=12)
@given(st.floats(-math.pi, math.pi), st.sampled_from(ROBOTS))
def test_a_fridge_is_opened_from_its_front_clear_of_its_door(yaw, robot):
    goal = opening(room(fridge={"position": [3, 3], "size": [0.8, 0.6, 1.8], "yaw": yaw, "closed": True}), robot).goal
    ahead = (goal.x - 3) * math.sin(yaw) - (goal.y - 3) * math.cos(yaw)
    aside = (goal.x - 3) * math.cos(yaw) + (goal.y - 3) * math.sin(yaw)
    assert 0.3 + 0.8 + 0.22 <= ahead <= 2.2
    assert abs(aside) < 0.45
    assert off_axis(goal, (3, 3)) < 0.01


@pytest.mark.parametrize("yaw", [None, 0, math.pi])
def test_a_cupboard_at_a_wall_opens_into_the_room(yaw):
    goal = opening(
        room(fridge={"position": [0.5, 5.7], "size": [0.9, 0.6, 1.8], "yaw": yaw, "closed": True}), None
    ).goal
    assert goal.y < 4.4
    assert abs(goal.x - 0.5) < 0.45


def test_a_drawer_is_opened_from_before_its_own_part_of_a_counter():
    home = room(counter={"position": [3, 5.7], "size": [5, 0.6, 0.9]})
    home.add("drawer", "counter", "in", position=[4.8, 5.7, 0.7], size=[0.5, 0.5, 0.2], closed=True)
    goal = opening(home, None).goal
    assert goal.x == pytest.approx(4.8, abs=0.3)
    assert 4.2 < goal.y < 4.75


def test_a_door_is_opened_from_the_robots_side():
    home = room(table={"position": [1, 1]})
    home.add("pantry", outline=[(6, 0), (8, 0), (8, 6), (6, 6)], closed=True)
    home.connect("kitchen", "pantry", (6, 4))
    action = opening(home, None)
    assert action.place == "pantry"
    assert 4.5 < action.goal.x < 5.3
    assert off_axis(action.goal, (6, 4)) < 0.01
    assert abs(action.goal.yaw) < 0.3


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_failed_goal_gives_way_to_another_at_that_place(robot):
    home = room(desk={"position": [3, 3], "size": [1.2, 0.7, 0.75]}, stool={"position": [5.5, 5.5]})
    search = Search(home, "laptop", robot=robot)
    tried = []
    for _ in range(3):
        action = search.next_action()
        assert action[:2] == ("go", "kitchen/desk")
        assert all(math.dist(action.goal[:2], goal[:2]) > 0.5 for goal in tried)
        tried.append(action.goal)
        search.report(action, failed=True)
    assert search.next_action().place != "kitchen/desk"
    assert list(actions_of(search, fails=lambda action: action.place == "kitchen/desk"))
    assert search.outcome == "unreachable"


def test_a_home_without_geometry_has_no_goals():
    home = sgs.loads("rooms: {kitchen: {in: {table: , fridge: {closed: true}}}}")
    assert {action.goal for action in actions_of(Search(home, "milk"))} == {None}


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_map_stands_in_for_outlines(robot, tmp_path):
    pixels = np.zeros((100, 100), np.uint8)
    pixels[2:-2, 2:48] = pixels[2:-2, 52:-2] = 254  # a wall at x = 2.5 parts two rooms
    Image.fromarray(pixels).save(tmp_path / "map.pgm")
    keys = "resolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2"
    (tmp_path / "map.yaml").write_text(f"image: map.pgm\n{keys}\n")
    home = sgs.Apartment()
    home.add("study")
    home.add("desk", "study", position=[2.05, 2.5], size=[0.7, 1.4, 0.75])
    home.add("stool", "study", position=[0.5, 2.5], size=[0.4, 0.4, 0.45])
    home.map = tmp_path / "map.yaml"
    search = Search(home, "laptop", robot=robot)
    actions = list(actions_of(search))
    assert all(0.28 < action.goal.x < 2.22 and 0.28 < action.goal.y < 4.72 for action in actions)
    assert search.outcome == "probably absent"
    if robot.camera:
        assert len(actions[1].pose) == 5
        assert search.heat_maps["study"].probabilities.sum() == pytest.approx(search.belief.rooms["study"])


def test_a_lid_that_fails_is_tried_once_more_from_another_goal_before_unlikely_places():
    home = sgs.load("studio")
    actions = list(actions_of(Search(home, "butter"), fails=lambda action: action[:2] == ("open", "kitchen/fridge")))
    first, second = (number for number, action in enumerate(actions) if action[:2] == ("open", "kitchen/fridge"))
    assert second - first < 8
    assert math.dist(actions[first].goal[:2], actions[second].goal[:2]) > 0.5


def test_things_rest_on_a_sofas_seat():
    home = room(sofa={"position": [3, 3], "size": [2, 0.9, 0.95]})
    search = Search(home, "wallet", robot=Robot(camera={}))
    search.report(sgs.Action("look", "kitchen"), detections=[("wallet", 3, 3, 0.45)])
    assert search.found_at == "kitchen/sofa"
