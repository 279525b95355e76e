"""Storeys, doorways and guessed holders of imported scenes."""

import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_importers import graph, house, noted, thor, xyz

import scenegraph_search as sgs
from scenegraph_search.importers import import_data

LAYERS = {"O": 2, "p": 3, "R": 4}


class Hydra:
    """A Spark-DSG graph, in which the first letter of an id says the layer."""

    def __init__(self):
        self.data = {"nodes": [], "edges": []}

    def add(self, id_, position, *linked, size=None, **attributes):
        if size:
            attributes["bounding_box"] = {"type": "AABB", "world_P_center": position, "dimensions": size}
        attributes["position"] = position
        self.data["nodes"].append({"id": id_, "layer": LAYERS[id_[0]], "attributes": attributes})
        self.data["edges"] += [{"source": id_, "target": other} for other in linked]


def by_id(imported):
    return {node.id: node for node in imported.home.nodes.values()}


def raised(data, metres):
    """A copy of a Unity scene, that much higher."""
    if isinstance(data, list):
        return [raised(value, metres) for value in data]
    if not isinstance(data, dict):
        return data
    if "y" in data:
        return data | {"y": data["y"] + metres}
    return {key: value if key in ("size", "rotation") else raised(value, metres) for key, value in data.items()}


@given(st.integers(-400, 400), st.integers(24, 40), st.booleans(), st.booleans())
def test_heights_count_from_each_storey(decimetres, storey_decimetres, boxes, linked):
    scene = Hydra()
    grounds = [(decimetres + i * storey_decimetres) / 10 for i in range(3)]
    for i, ground in enumerate(grounds):
        scene.add(f"R{i}", [0, 0, ground + 1.2], name="bedroom")
        scene.add(f"p{i}", [0, 0, ground + 1.2], f"R{i}", distance=0.5)
        size = [1.5, 2, 0.6] if boxes else None
        scene.add(f"O{i}", [1, 0, ground + 0.3], *([f"p{i}"] if linked else []), name="bed", size=size)
    scene.add("O9", [0, 0, grounds[1] + 0.1], type="AgentNodeAttributes", timestamp=2)
    scene.add("O8", [0, 0, grounds[0] + 0.1], type="AgentNodeAttributes", timestamp=1)
    imported = import_data(scene.data)
    nodes = by_id(imported)
    lowest = nodes["R0"].floor
    assert [nodes[f"R{i}"].floor - lowest for i in range(3)] == [0, 1, 2]
    assert imported.home.start == nodes["R1"].name
    for i in range(3):
        assert nodes[f"O{i}"].parent == nodes[f"R{i}"].name
        assert nodes[f"O{i}"].position[2] == pytest.approx(0.3, abs=0.05 if boxes else 0.41)


def test_a_basement_is_below_0_and_a_bare_room_joins_its_storey():
    scene = Hydra()
    scene.add("R0", [0, 0, -1.7], name="basement")
    scene.add("O0", [0, 0, -2.4], "R0", name="table", size=[1, 1, 0.8])
    scene.add("R1", [0, 0, 1.3], name="hall")
    scene.add("R2", [5, 0, -1.5], name="pantry")
    nodes = by_id(import_data(scene.data))
    assert [nodes[room].floor for room in ("R0", "R1", "R2")] == [-1, 0, -1]


def test_free_space_tells_the_floor_where_labels_do_not():
    scene = Hydra()
    scene.add("R0", [0, 0, 2.5])
    for i in range(12):
        scene.add(f"p{i}", [i, 0, 1.7 + i / 20], "R0", distance=0.5 + i / 20)
    scene.add("O0", [0, 1, 1.7], "p0", size=[1, 1, 1])
    assert by_id(import_data(scene.data))["O0"].position[2] == pytest.approx(0.5)


def test_a_table_top_without_legs_does_not_raise_the_floor():
    scene = Hydra()
    scene.add("R0", [0, 0, 1.2], name="study")
    scene.add("O0", [0, 0, 0.7], "R0", name="table", size=[1, 1, 0.1])
    assert by_id(import_data(scene.data))["O0"].position[2] == 0.7


def test_without_rooms_each_storey_gets_one():
    scene = Hydra()
    scene.add("O0", [0, 0, -0.6], name="sofa", size=[2, 1, 0.8])
    scene.add("O1", [0, 0, 2.9], name="wardrobe", size=[1, 0.6, 2])
    imported = import_data(scene.data)
    found = [
        (imported.home.nodes[node.parent].floor, node.position[2])
        for node in imported.home.nodes.values()
        if node.parent
    ]
    assert found == [(0, 0.4), (1, 1)]


def test_an_upstairs_fridge_is_opened():
    scene = Hydra()
    scene.add("R0", [0, 0, 1], name="garage")
    scene.add("R1", [0, 0, 6.5], "R0", name="kitchen")
    scene.add("O0", [2, 0, 6.3], "R1", name="fridge", size=[0.6, 0.6, 1.6])
    home = import_data(scene.data).home
    home.add("butter", "fridge")
    episode = sgs.simulate(home, "butter")
    assert episode.outcome == "found"


@pytest.mark.parametrize("scene", [house(), thor()], ids=["ProcTHOR", "AI2-THOR"])
@pytest.mark.parametrize("metres", [-3, 0.5, 12])
def test_raising_a_whole_scene_changes_nothing(scene, metres):
    assert dict(import_data(raised(scene, metres)).home.nodes) == dict(import_data(scene).home.nodes)


def test_procthor_storeys_do_not_mix():
    data = house()
    attic = raised(data["rooms"][0], 3) | {"id": "room|4", "roomType": "Attic"}
    data["rooms"].append(attic)
    data["walls"].insert(0, raised(data["walls"][0], 3) | {"id": "d", "roomId": "room|4"})
    data["objects"].append({"id": "Bed|4|0", "assetId": "Bed_1", "position": xyz(1, 3.3, 2)})
    data["metadata"]["agent"]["position"] = xyz(1, 3.9, 1)
    imported = import_data(data)
    assert imported.places["Fridge|1|0"] == "kitchen/fridge"
    assert imported.home.nodes["attic/bed"].position == (1, 2, 0.3)
    assert (imported.home.start, imported.home.nodes["attic"].floor) == ("attic", 1)
    assert noted(imported, "no way in")  # empty walls above one another are no opening


def test_virtualhome_storeys():
    data = graph(["1 Kitchen", "2 Bedroom", "3 bed"], ["3 INSIDE 2"])
    for node, (height, size) in zip(data["nodes"], [(1.25, 2.5), (4.25, 2.5), (3.3, 0.6)]):
        node["bounding_box"] = {"center": [0, height, 0], "size": [2, size, 2]}
    nodes = by_id(import_data(data))
    assert (nodes["2"].floor, nodes["3"].position) == (1, (0, 0, 0.3))


def test_a_door_is_at_the_narrowest_place_without_a_room():
    scene = Hydra()
    scene.add("R0", [0, 0, 1], name="study")
    scene.add("R1", [8, 0, 1], "R0", name="hall")
    scene.add("p0", [0, 0, 1], "R0", distance=1)
    for i, clearance in enumerate([0.4, 0.6, 0.7], 1):
        scene.add(f"p{i}", [2 * i, 1, 1], f"p{i - 1}", distance=clearance)
    scene.add("p4", [8, 0, 1], "R1", "p3", distance=1)
    assert import_data(scene.data).home.doors["study"] == {"hall": (2, 1)}


def test_an_edge_between_objects_is_used_or_reported():
    scene = Hydra()
    scene.add("R0", [0, 0, 1], name="study")
    scene.add("O0", [0, 0, 0.8], name="pen")
    scene.add("O1", [0, 0, 0.4], "O0", "R0", name="desk")
    scene.add("O2", [1, 0, 0.4], "O1", "R0", name="chair")
    scene.add("O3", [6, 0, 0], "O1", "O77", name="shoe")
    imported = import_data(scene.data)
    assert imported.places["O0"] == "study/desk/pen"
    assert by_id(imported)["O0"].elsewhere
    assert sorted(noted(imported, "Edges between two objects")) == ["O1", "O2", "O3"]
    assert noted(imported, "does not have") == ["O77"]


def test_labels_that_do_not_fit_the_sizes_get_a_note():
    scene = Hydra()
    for i, size in enumerate([[1.8, 0.9, 0.8], [0.1, 0.1, 0.1]]):
        scene.add(f"O{i}", [3 * i, 0, 0.4], semantic_label=i, size=size)
    assert noted(import_data(scene.data, labels={0: "mug", 1: "sofa"}), "do not fit their sizes") == ["O0", "O1"]
    assert not noted(import_data(scene.data, labels={0: "sofa", 1: "mug"}), "do not fit their sizes")


def boxed(id_, centre, size, **more):
    return {"objectId": id_, "axisAlignedBoundingBox": {"center": xyz(*centre), "size": xyz(*size)}, **more}


FLOOR = boxed("Floor|0", (0, -0.1, 0), (9, 0.2, 9))
CUPBOARD = boxed("Cabinet|0", (2, 0.45, 2), (0.7, 0.9, 0.7), pickupable=False, openable=True, isOpen=False)
SOAP = boxed("SoapBar|0", (2, 0.705, 2), (0.08, 0.03, 0.05))


def test_a_thing_that_sinks_through_a_basin_is_in_it():
    basin = boxed("SinkBasin|0", (2, 0.78, 2), (0.4, 0.16, 0.4), pickupable=False)
    soap = by_id(import_data([FLOOR, CUPBOARD | {"receptacleObjectIds": []}, basin, SOAP]))["SoapBar|0"]
    assert (soap.parent, soap.relation, list(soap.elsewhere)) == ("room/sink_basin", "in", ["room"])


def test_a_guessed_holder_is_less_sure_than_a_stated_one():
    def soap(cupboard):
        return by_id(import_data([FLOOR, cupboard, SOAP]))["SoapBar|0"]

    stated = soap(CUPBOARD | {"receptacleObjectIds": ["SoapBar|0"]})
    assert (stated.parent, stated.elsewhere) == ("room/cabinet", None)
    guessed = soap(CUPBOARD)
    assert guessed.parent == "room/cabinet"
    assert 0.05 < guessed.elsewhere["room"] < 0.5
    assert soap(CUPBOARD | {"receptacleObjectIds": []}).parent == "room"


def test_only_holders_that_do_not_hold_each_other_are_rivals():
    nodes = ["1 Kitchen", "2 Bedroom", "3 table", "4 desk", "5 tray", "6 mug", "7 fork", "8 chair"]
    edges = ["3 INSIDE 1", "4 INSIDE 1", "5 ON 3", "6 ON 3", "6 ON 4", "7 ON 5", "7 ON 3", "8 INSIDE 1", "8 INSIDE 2"]
    found = by_id(import_data(graph(nodes, edges)))
    assert {found["6"].parent, *found["6"].elsewhere} == {"kitchen/table", "kitchen/desk"}
    assert found["7"].elsewhere is None
    assert found["8"].elsewhere == {"bedroom": 0.5}


def test_an_item_known_only_by_its_room_is_not_surely_on_the_floor():
    nodes = ["1 Kitchen", "2 table", "3 mug", "4 floor", "5 shoe"]
    found = by_id(import_data(graph(nodes, ["2 INSIDE 1", "3 INSIDE 1", "5 INSIDE 1", "5 ON 4"])))
    assert found["3"].elsewhere["kitchen/table"] > 0.5
    assert found["5"].elsewhere is None


def test_guesses_stay_within_the_limit_of_a_home():
    table = boxed("Table|0", (0, 0.4, 0), (3, 0.8, 3), pickupable=False)
    pens = [boxed(f"Pen|{i}", (i / 300, 0.81, 0), (0.1, 0.01, 0.01)) for i in range(230)]
    imported = import_data([FLOOR, table, *pens])
    sure = [id_ for id_, node in by_id(imported).items() if id_.startswith("Pen") and not node.elsewhere]
    assert len(sure) == 30
    assert noted(imported, "limit of 200") == sure


def test_random_parents_stay_within_the_limit_of_a_home():
    room = {"name": "hall", "footprint": {"type": "box", "dims": [9, 9]}}
    data = {"rooms": [room], "locations": [{"category": "table", "parent": "hall"}] * 12}
    data["objects"] = [{"category": "apple", "parent": "table"}] * 25
    home = import_data(copy.deepcopy(data)).home
    apples = [node for node in home.nodes.values() if node.type == "apple"]
    assert [len(apple.elsewhere) for apple in apples] == [8] * 25
    assert list(apples[0].elsewhere.values()) == pytest.approx([1 / 9] * 8, abs=1e-3)
    assert sgs.where(home, "wallet").places
