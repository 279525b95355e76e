"""Scenes, and homes as networkx graphs."""

from contextlib import suppress

import networkx as nx
import numpy as np
import pytest
from homes import ITEMS, assert_same, pick, random_home, seeds
from hypothesis import given

import scenegraph_search as sgs
from scenegraph_search.scene import PlaceError, to_dict, tree
from scenegraph_search.scene.layout import Layout


def edit(rng, home):
    first, second = pick(rng, home.nodes, 2)
    edits = [
        lambda: home.add(pick(rng, ITEMS, 1)[0], first, "on" if "/" in first else "in", position=rng.random(2) * 4),
        lambda: home.update(first, closed=bool(rng.random() < 0.5), type=pick(rng, ITEMS, 1)[0]),
        lambda: home.move(first, second),
        lambda: home.remove(first) if "/" in first else home.add("hall"),
        lambda: home.connect(first, second),
    ]
    with suppress(PlaceError):
        edits[rng.integers(len(edits))]()


@given(seeds)
def test_an_edited_scene_is_the_one_made_afresh(rng):
    home, earlier = random_home(rng, uncertain=1), []
    for _ in range(6):
        earlier.append((home.snapshot(), to_dict(home)))
        assert sgs.where(home, "fork").places and Layout(home).distances(home.rooms, home.rooms).size
        for _ in range(rng.integers(1, 4)):
            edit(rng, home)
        fresh = sgs.from_dict(to_dict(home))
        assert home.tree.paths == fresh.tree.paths
        for name in "parent", "edge", "end", "lid", "around", "room", "piece", "position":
            np.testing.assert_array_equal(getattr(home.tree, name), getattr(fresh.tree, name))
        paths = home.tree.paths[1:]
        np.testing.assert_allclose(Layout(home).distances(paths, paths), Layout(fresh).distances(paths, paths))
        assert_same(sgs.where(home, "fork"), sgs.where(fresh, "fork"), tolerance=1e-12)
    assert all(to_dict(scene) == document for scene, document in earlier)


@given(seeds)
def test_the_arrays_say_what_the_graph_does(rng):
    home = random_home(rng)
    arrays = home.tree
    for node, path in enumerate(arrays.paths[1:], 1):
        assert set(arrays.paths[node + 1 : arrays.end[node]]) == nx.descendants(home.graph, path)
        assert arrays.paths[arrays.parent[node]] == home.nodes[path].parent


def test_a_sighting_reads_only_the_furniture_that_it_touches(monkeypatch):
    search = sgs.Search(sgs.load("family-house"), "passport")
    first_plan = search.state.scene.floor_plan
    walked = []
    rows = tree._rows
    monkeypatch.setattr(tree, "_rows", lambda nodes, depths: walked.extend(nodes) or rows(nodes, depths))
    search.report(sgs.Action("look", "armchair"), seen=["scarf"])
    assert search.next_action()
    assert [node.name for node in walked] == [
        home.name for home in map(search.home.nodes.get, search.home.subtree("living room/armchair"))
    ]
    assert search.state.scene.floor_plan is first_plan


def test_a_scene_refuses_changes():
    scene = sgs.load("studio").snapshot()
    with pytest.raises(sgs.Error, match="cannot change"):
        scene.tidy = True
    with pytest.raises(TypeError):
        scene.nodes["kitchen"] = None
    with pytest.raises(ValueError, match="read-only"):
        scene.tree.parent[1] = 0


@pytest.mark.parametrize("name", ["studio", "family-house"])
def test_the_graph_has_its_doors_and_saves_as_graphml(name, tmp_path):
    home = sgs.load(name)
    home.add("tin", "sofa", "on", id="t1", elsewhere={home.rooms[0]: 0.2})
    assert all(nx.has_path(home.graph, home.start, path) for path in home.nodes)
    nx.write_graphml(home.graph, tmp_path / "home.graphml")
    assert sgs.from_graph(nx.read_graphml(tmp_path / "home.graphml")).nodes == home.nodes
    assert dict(sgs.from_graph(nx.read_graphml(tmp_path / "home.graphml")).doors) == dict(home.doors)


def test_every_attribute_of_the_graph_is_read_only():
    graph = sgs.load("studio").graph
    for attributes in graph.graph, graph.nodes["kitchen"], graph.edges["kitchen", "kitchen/fridge"]:
        with pytest.raises(sgs.Error, match="read-only"):
            attributes["relation"] = "on"


def own_graph():
    graph = nx.DiGraph()
    graph.add_node(1, name="kitchen")
    graph.add_node(2, name="lounge")
    graph.add_node(3, name="fridge", closed=True, position=(1, 1), colour="white")
    graph.add_node(4, name="table", x=5.0, y=1.0)
    graph.add_edges_from([(1, 3), (2, 4), (3, "milk")])
    graph.add_edge(4, "book", relation="on")
    graph.add_edge(1, 2, relation="door")
    return graph


def test_whatever_takes_a_home_takes_a_graph(tmp_path):
    from scenegraph_search.plots.home import draw
    from scenegraph_search.server import Service
    from scenegraph_search.simulation.gym import SearchEnv

    graph = own_graph()
    assert sgs.where(graph, "butter").places[0].place == "kitchen/fridge"
    assert sgs.explain(graph, "butter")[0].place == sgs.where_all(graph, ["butter"])[0].places[0].place
    assert sgs.plan(graph, "butter").steps[0].place == sgs.Search(graph, "butter").next_action().place
    assert sgs.Collection(graph, ["book"]).next_action().place == "lounge/table"
    assert sgs.simulate(graph, "milk").success and sgs.compare(graph, ["planner"]).records()[0]["trials"] == 2
    assert sgs.Memory(tmp_path / "home.db").remember(graph, "pen", "table").place == "lounge/table"
    assert Service(graph).scene.nodes == SearchEnv(graph).home.nodes and draw(graph).axes
    sgs.save(graph, tmp_path / "home.yaml")
    assert sgs.load(tmp_path / "home.yaml").nodes["lounge/table"].position == (5, 1)


@pytest.mark.parametrize(
    ("edge", "message"),
    [((2, 3, {}), "held twice"), (("milk", 1, {}), "cycle"), ((3, 4, {"relation": "near"}), "in, on or door")],
)
def test_a_graph_that_is_no_home_says_why(edge, message):
    graph = own_graph()
    graph.add_edges_from([edge])
    with pytest.raises(sgs.Error, match=message):
        sgs.where(graph, "mug")
    with pytest.raises(sgs.Error, match=r"sgs\.load"):
        sgs.where("studio", "mug")
