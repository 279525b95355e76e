"""A robot's profile."""

import json
import pickle

import pytest

import scenegraph_search as sgs
from scenegraph_search import Robot
from scenegraph_search.errors import FileError
from scenegraph_search.search import Detector


def rates(robot, name):
    detector = robot.detector(name)
    return detector.hit_rate, detector.false_alarm_rate


def test_what_an_entry_does_not_state_is_inherited(tmp_path):
    entries = {"food": {"false_alarm_rate": 0.2}, "apples": {"hit_rate": 0.6}, "pen": Detector(hit_rate=0.5)}
    robot = Robot(hit_rate=0.8, false_alarm_rate=0.05, detectors=entries | {"key": {"false_alarm_rate": 0}})
    sgs.Search(sgs.load("studio"), "pen", robot=robot).save(tmp_path / "search.json")
    copies = [
        robot,
        Robot(**json.loads(json.dumps(robot.model_dump()))),
        robot.model_copy(deep=True),
        pickle.loads(pickle.dumps(robot)),
        sgs.Search.load(tmp_path / "search.json").robot,
    ]
    expected = {"apple": (0.6, 0.2), "bread": (0.8, 0.2), "pen": (0.5, 0.05), "key": (0.8, 0), "sock": (0.8, 0.05)}
    for copy in copies:
        assert {name: rates(copy, name) for name in expected} == expected
        assert rates(copy.model_copy(update={"false_alarm_rate": 0.1}), "pen") == (0.5, 0.1)


def test_a_copy_checks_its_new_values():
    robot = Robot(false_alarm_rate=0.1)
    assert rates(robot.model_copy(update={"detectors": {"pen": {"hit_rate": 0.5}}}), "pen") == (0.5, 0.1)
    with pytest.raises(sgs.Error, match="cm/s"):
        robot.model_copy(update={"speed": 40})


def test_entries_of_one_type_keep_their_own_rates():
    robot = Robot(detectors={"red mug": {"hit_rate": 0.7}, "blue mug": {"hit_rate": 0.4}})
    assert rates(robot, "red mug") == (0.7, 0) and rates(robot, "blue mug") == (0.4, 0)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"camera": {"height": 95}}, "camera.height: .*metres.*centimetres"),
        ({"camera": {"range": 2500}}, "metres.*millimetres"),
        ({"camera": {"radius": "18 cm"}}, "metres.*without its unit"),
        ({"camera": {"fov": 70}}, "radians.*degrees"),
        ({"camera": {"tilt": (-30, 10)}}, "radians.*degrees"),
        ({"reach": 160}, "metres.*centimetres"),
        ({"speed": 26}, "cm/s"),
        ({"look_seconds": "500ms"}, "seconds.*without its unit"),
        ({"hit_rate": 85}, "percentage"),
        ({"detectors": {"pen": {"false_alarm_rate": "2%"}}}, "percentage"),
    ],
)
def test_a_wrong_unit_is_named(fields, words):
    with pytest.raises(sgs.Error, match=words):
        Robot(**fields)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("camera:\n  fov: 1\n  Height: 95\n  rnage: 2\ndetectors:\n  Pen:\n    hit rate: 50\n", [3, 4, 7]),
        ("false_alarm_rate: 0.2\ndetectors:\n  cup: {hit_rate: 0.5}\n  pen: {hit_rate: 0.1}\n", [4]),
        ("speed: 1\nreach: 1\nSpeed: 2\n", [3]),
        ("camera: {}\nsees_rooms: true\n", [2]),
    ],
)
def test_each_fault_has_its_own_line(tmp_path, text, lines):
    (tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(FileError) as caught:
        Robot.load(tmp_path / "robot.yaml")
    assert [problem.line for problem in caught.value.problems] == lines
