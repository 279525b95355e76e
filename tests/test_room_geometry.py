"""A room's lines of sight and stands, against shapely and a map's own ray caster."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.scene.occupancy import OccupancyMap
from scenegraph_search.scene.pieces import Piece
from scenegraph_search.scene.room_geometry import RoomGeometry, Start
from scenegraph_search.scene.surveys import progress
from scenegraph_search.sensors.surroundings import Surroundings

SQUARE = ((0, 0), (4, 0), (4, 4), (0, 4))
ELL = ((0, 0), (6, 0), (6, 3), (3, 3), (3, 6), (0, 6))
SEEDS = st.integers(0, 10**6)


def random_pieces(rng):
    """Every other one is tall."""
    places = rng.uniform((0, 0, 0.2, 0.2, -3), (5, 5, 1.5, 1, 3), (4, 5)).tolist()
    return tuple(Piece(f"piece {k}", *place, bottom=0, top=2 if k % 2 else 0.7) for k, place in enumerate(places))


@given(SEEDS)
def test_walls_and_tall_furniture_block_sight(seed):
    rng = np.random.default_rng(seed)
    room = RoomGeometry(ELL, random_pieces(rng))
    space = room.shape.difference(shapely.union_all([piece.outline for piece in room.pieces[1::2]]))
    points = rng.uniform(0, 6, (200, 2))
    starts, ends = points[shapely.contains_xy(space, *points.T)][:60].reshape(2, -1, 2)
    expected = shapely.covers(space, shapely.linestrings(np.stack([starts, ends], axis=1)))
    assert np.array_equal(room.line_of_sight(starts, ends), expected)


@given(SEEDS)
def test_a_map_blocks_sight_as_stepping_through_its_cells_says(seed):
    rng = np.random.default_rng(seed)
    occupied = rng.random((30, 30)) < 0.05
    chart = OccupancyMap(~occupied, occupied, 0.2, (-1, -1, 0))
    points = rng.uniform(-1, 5, (100, 2))
    starts, ends = points[chart.is_free(points)][:60].reshape(2, -1, 2)
    assert np.array_equal(RoomGeometry(SQUARE, chart=chart).line_of_sight(starts, ends), chart.visible(starts, ends))


def test_no_line_slips_between_the_cells_of_a_wall():
    occupied = np.eye(8, dtype=bool)[::-1]
    room = RoomGeometry(SQUARE, chart=OccupancyMap(~occupied, occupied, 0.5))
    assert not room.line_of_sight([(0.25, 0.25), (0.25, 1)], [(3.75, 3.75), (3.9, 1)]).any()


@settings(max_examples=20)
@given(SEEDS, st.floats(0.1, 0.4))
def test_stands_are_free_and_near_all_open_floor(seed, radius):
    rng = np.random.default_rng(seed)
    room = RoomGeometry(ELL, random_pieces(rng), OccupancyMap(np.ones((70, 70), bool), np.zeros((70, 70), bool), 0.1))
    solid = shapely.union_all([room.shape.exterior, *(piece.outline for piece in room.pieces)])
    stands = room.stands(radius, 1.2, spacing=0.5)
    assert shapely.contains_xy(room.shape, *stands.T).all()
    assert shapely.distance(solid, shapely.points(stands)).min() >= radius

    points = shapely.points(rng.uniform(0, 6, (100, 2)))
    is_open = shapely.contains(room.shape, points) & (shapely.distance(solid, points) > radius + 0.1)
    assert (shapely.distance(shapely.MultiPoint(stands), points[is_open]) < 0.8).all()


def test_no_stand_lies_between_legs_that_the_robot_cannot_pass():
    occupied = np.zeros((80, 80), bool)
    occupied[30:51:5, 30:51:5] = True
    occupied[31:50, 31:50] = False
    room = RoomGeometry(SQUARE, chart=OccupancyMap(~occupied, occupied, 0.05), start=Start((2, 2), SQUARE))
    assert room.is_free(np.array([(2.0, 2.0), (1.0, 1.0)]), 0.22, 1.2).tolist() == [False, True]


def test_a_sliver_behind_a_wall_is_no_floor():
    free = np.zeros((80, 80), bool)
    free[:, :60] = True
    free[:, 62:66] = True  # the wall was scanned twice
    free[0, 60:62] = True
    cells = RoomGeometry(SQUARE, chart=OccupancyMap(free, ~free, 0.05)).cells(0.1)
    assert len(cells) == 30 * 40


def test_a_place_in_a_narrow_passage_has_a_goal():
    home = sgs.Apartment()
    home.add("hall", outline=[(0, 0), (4, 0), (4, 1.1), (0, 1.1)])
    home.add("bench", "hall", position=[2, 0.25], size=[3.9, 0.5, 0.45])
    search = sgs.Search(home, "shoe")
    while not search.done:
        action = search.next_action()
        assert 0.72 <= action.goal.y <= 0.88
        search.report(action)


def test_a_room_that_is_barely_wider_than_the_robot_is_tried_from_its_middle():
    search = sgs.Search(sgs.loads("rooms: {room 1: {outline: [[0, 0], [0.47, 0], [0.47, 2], [0, 2]]}}"), "pen")
    assert search.next_action().goal[:2] == pytest.approx((0.235, 1))


def test_only_rooms_that_are_planned_for_get_cells():
    outlines = [[[4 * k + x, y] for x, y in SQUARE] for k in range(30)]
    search = sgs.Search(sgs.from_dict({"rooms": {f"room {k}": {"outline": o} for k, o in enumerate(outlines)}}), "pen")
    search.next_action()
    assert 0 < sum("cells" in vars(own.ground) for own in progress(search.state.scene).values()) < 10


@pytest.mark.parametrize(("spot", "hidden"), [((0, 0, 0.8), [True, False]), ((0, 0), [False, False])])
def test_measured_clutter_hides_a_spot_whose_height_is_known(spot, hidden):
    box = np.mgrid[0.3:0.31, -0.1:0.1:0.03, 0.8:1.1:0.03].reshape(3, -1).T
    assert Surroundings(box).hide(spot, 0.05, np.array([(2, 0, 1.2), (0, 2, 1.2)])).tolist() == hidden
