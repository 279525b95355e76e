import math
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenegraph_search.scene import Apartment, from_dict
from scenegraph_search.scene.doorways import NOMINAL_LEG, STAIR
from scenegraph_search.scene.home import room_of
from scenegraph_search.scene.layout import Layout
from scenegraph_search.scene.positions import door_position, position


def random_home(rng):
    home = Apartment()
    for i in range(5):
        home.add(f"room{i}", floor=int(rng.integers(2)))
        for name in "table", "shelf":
            home.add(name, f"room{i}", position=(10 * rng.random(2)).tolist())
    for a, b in combinations(home.rooms, 2):
        if (a, b) == ("room0", "room1") or rng.random() < 0.4:
            home.connect(a, b, tuple((10 * rng.random(2)).tolist()))
    return home


def waypoints(home, places, rooms):
    """Every place and side of a door, linked within each of `rooms` and through the doors between them."""
    graph = nx.empty_graph(places)
    for room in rooms:
        points = {place: home.nodes[place].position for place in places if room_of(place) == room}
        points |= {(room, other): door for other, door in home.doors.get(room, {}).items()}
        graph.add_weighted_edges_from((a, b, math.dist(points[a], points[b])) for a, b in combinations(points, 2))
        for other in set(home.doors.get(room, ())) & set(rooms):
            graph.add_edge(
                (room, other), (other, room), weight=STAIR * (home.nodes[room].floor != home.nodes[other].floor)
            )
    return graph


@given(st.integers(0, 9999), st.sampled_from([(), ("room2",)]))
def test_distances_and_ways_match_networkx(seed, blocked):
    home = random_home(np.random.default_rng(seed))
    places = [path for path in home.nodes if "/" in path]
    layout, rooms = Layout(home, blocked), [room for room in home.rooms if room not in blocked]
    origin, graph = places[0], waypoints(home, places, rooms)
    lengths = nx.single_source_dijkstra_path_length(graph, origin)
    assert np.allclose(layout.distances([origin], places)[0], [lengths.get(place, np.inf) for place in places])
    for goal in set(places) & set(lengths):
        way = [room_of(origin), *layout.rooms_between(origin, goal)]
        assert way[-1] == room_of(goal)
        assert all(b in home.doors[a] for a, b in pairwise(way))
        along = nx.dijkstra_path_length(waypoints(home, places, way), origin, goal)
        assert along == pytest.approx(lengths[goal])


def test_without_doors_or_geometry_rooms_count():
    home = from_dict({"rooms": {"a": ["bed", "desk"], "b": {"floor": 1, "in": ["sofa"]}}})
    metres = Layout(home).distances(["a/bed"], ["a/bed", "a/desk", "b/sofa"])
    assert metres.tolist() == [[0, NOMINAL_LEG, 2 * NOMINAL_LEG + STAIR]]


def test_positions_come_from_outlines_and_holders():
    west = {"outline": [[0, 0], [4, 0], [4, 4], [0, 4]], "in": {"desk": {"position": [1, 3, 0.4], "on": ["pen"]}}}
    home = from_dict(
        {"rooms": {"west": west, "east": {"outline": [[4, 0], [8, 0], [8, 4], [4, 4]], "doors": ["west"]}}}
    )
    assert (position(home, "west"), position(home, "west/desk/pen")) == ((2, 2), (1, 3))
    assert door_position(home, "west", "east") == pytest.approx((4, 2))
