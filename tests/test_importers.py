import copy
import json
import math
import unicodedata
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.cli import main
from scenegraph_search.errors import FileError
from scenegraph_search.importers import import_data, import_file
from scenegraph_search.scene import dumps, loads
from scenegraph_search.scene.layout import Layout

WORLDS = sorted((Path(find_spec("pyrobosim").origin).parent / "data").glob("*world*.yaml"))
BIG = 2**62


def xyz(x, y, z):
    return {"x": x, "y": y, "z": z}


def house():
    def room(id_, kind, x):
        corners = [(x, 0), (x + 4, 0), (x + 4, 3), (x, 3)]
        return {"id": id_, "roomType": kind, "floorPolygon": [xyz(a, 0, b) for a, b in corners]}

    def wall(id_, room, x, z0, z1, **more):
        return {"id": id_, "roomId": room, "polygon": [xyz(x, y, z) for y in (0, 2.5) for z in (z0, z1)], **more}

    def thing(id_, asset, x, y, z, *children):
        return {"id": id_, "assetId": asset, "position": xyz(x, y, z), "children": list(children)}

    pen, watch = thing("small|3|1", "Pen_1", 11, 0.92, 2), thing("small|3|2", "Watch_1", 11, 0.4, 2)
    fridge = thing("Fridge|1|0", "Fridge_3", 1, 0.9, 2, thing("Egg|1|4", "Egg_1", 1, 1, 2))
    return {
        "rooms": [room("room|1", "Kitchen", 0), room("room|2", "LivingRoom", 4), room("room|3", "Bedroom", 8)],
        "walls": [
            wall("a", "room|1", 4, 0, 3, empty=True),
            wall("b", "room|2", 4, 3, 0, empty=True),
            wall("c", "room|2", 8, 3, 0),
        ],
        "doors": [
            {
                "id": "door|2|3",
                "room0": "room|2",
                "room1": "room|3",
                "wall0": "c",
                "assetPosition": xyz(1, 1, 0),
                "openness": 0,
            },
            {"id": "door|0|1", "room0": "room|1", "room1": "room|1"},
        ],
        "objects": [
            fridge | {"rotation": xyz(0, 90, 0)},
            thing("3|0|2", "RoboTHOR_dresser_oak_v", 11, 0.45, 2, pen, watch),
        ],
        "metadata": {"agent": {"position": xyz(5, 0.9, 1)}},
    }


def thor():
    def thing(id_, centre, size, parents=None, **more):
        box = {"center": xyz(*centre), "size": xyz(*size)}
        kind = id_.split("|")[0]
        return {"objectId": id_, "objectType": kind, "axisAlignedBoundingBox": box, "parentReceptacles": parents} | more

    return [
        thing("Floor|+00", (0, 0, 0), (6, 0.1, 4)),
        thing("Chair|-1", (1, 0.45, 1), (0.5, 0.9, 0.5), ["Floor|+00"], pickupable=False),
        thing("DiningTable|1/2", (1, 0.4, 1), (1.5, 0.8, 1), ["Floor|+00", "Chair|-1"], pickupable=False),
        thing("Plate|1", (1.4, 0.81, 1), (0.2, 0.02, 0.2), ["DiningTable|1/2"]),
        thing("Fork|1", (1.4, 0.83, 1), (0.15, 0.01, 0.02), ["DiningTable|1/2", "Plate|1"]),
        thing("Mug|1", (0.4, 0.85, 1), (0.1, 0.1, 0.1)),
        thing("Ball|1", (1, 0.1, 1), (0.2, 0.2, 0.2)),
        thing("Drawer|1", (-2, 0.7, 0), (0.5, 0.15, 0.5), openable=True, isOpen=False, pickupable=False),
        thing("Cabinet|1", (-2, 0.3, 0), (0.5, 0.6, 0.5), openable=True, isOpen=True, pickupable=False),
        thing("Knife|1", (-2, 0.7, 0), (0.2, 0.01, 0.02), ["Drawer|1"]),
        thing("Book|1", (0.6, 0.82, 1), (0.2, 0.03, 0.2), ["DiningTable|1/2"], openable=True, isOpen=False),
    ]


def graph(nodes, edges=()):
    """A VirtualHome graph from `id name` strings, in which a capital marks a room, and `id RELATION id` strings."""
    nodes = [node.split() for node in nodes]
    return {
        "nodes": [
            {"id": int(i), "class_name": name, "category": "Rooms" if name.istitle() else "Props", "states": states}
            for i, name, *states in nodes
        ],
        "edges": [{"from_id": int(a), "to_id": int(b), "relation_type": r} for a, r, b in map(str.split, edges)],
    }


def virtualhome():
    nodes = ["1 Kitchen", "2 Bedroom", "3 door OPEN", "4 wall", "5 wallshelf", "6 closet CLOSED", "7 closetdrawer"]
    edges = ["3 BETWEEN 1", "3 BETWEEN 2", "4 INSIDE 1", "5 ON 4", "5 INSIDE 1", "6 INSIDE 2", "7 INSIDE 2"]
    edges += ["7 INSIDE 6", "8 INSIDE 2", "8 INSIDE 6", "8 INSIDE 7", "9 INSIDE 2", "8 CLOSE 5"]
    return graph([*nodes, "8 sock", "9 character", "10 Bathroom"], edges)


def hydra(new=False):
    def node(id_, layer, x, **attributes):
        return {"id": BIG + id_, "layer": layer, "attributes": {"position": [x, 0, 0.4], **attributes}}

    def box(x, z, *size):
        corners = {key: [c + s * sign / 2 for c, s in zip((x, 0, z), size)] for key, sign in (("min", -1), ("max", 1))}
        return {"type": "AABB", "world_P_center": [x, 0, z]} | ({"dimensions": size} if new else corners)

    nodes = [node(1, 4, 0, name="R(0)"), node(2, 4, 6, name="R(1)")]
    nodes += [node(id_, 3, x, distance=1.0) for id_, x in ((3, 2), (4, 4), (5, 7))]
    nodes += [node(6, 2, 7, name="O(0)", semantic_label=7, bounding_box=box(7, 0.4, 1, 1, 0.8))]
    nodes += [node(7, 2, 7, name="O(1)", semantic_label=9, bounding_box=box(7, 0.85, 0.1, 0.1, 0.1))]
    nodes += [node(8, 2, 5, type="AgentNodeAttributes") | ({"partition": 97} if new else {"prefix": 97})]
    pairs = (1, 3), (2, 4), (3, 4), (4, 5), (5, 6), (4, 7), (3, 8)
    data = {"nodes": nodes, "edges": [{"source": BIG + a, "target": BIG + b} for a, b in pairs]}
    return data | {"metadata": {"labelspaces": {"_l2p0": [[7, "table"], [9, "mug"]]}}} if new else data


def holodeck():
    def thing(id_, room, x, y, z):
        return {"id": id_, "assetId": "be" * 16, "roomId": room, "position": xyz(x, y, z)}

    names = "kitchen", "dining room", "study"
    rooms = [room | {"id": name, "roomType": name} for room, name in zip(house()["rooms"], names)]
    frame = {"id": "door|0", "assetId": "Doorframe_2", "room0": "dining room", "room1": "study"}
    return {
        "rooms": rooms,
        "doors": [frame | {"openable": False, "openness": 0, "doorSegment": [[8, 1], [8, 2]]}],
        "open_room_pairs": [["kitchen", "dining room"]],
        "objects": [
            thing("desk_lamp-1|writing_desk-0 (study)", "study", 10, 0.95, 1),
            thing("writing_desk-0 (study)", "study", 10, 0.37, 1) | {"object_name": "writing_desk-0"},
            thing("dishwasher-0 (kitchen)", "kitchen", 1, 0.4, 1),
            thing("ceiling (study)", "study", 10, 2.6, 1.5),
        ],
    }


def world():
    return yaml.safe_load(next(path for path in WORLDS if "multirobot" in path.name).read_text())


SCENES = [house(), holodeck(), thor(), virtualhome(), hydra(), hydra(new=True), world()]


def noted(imported, words):
    return [id_ for note in imported.notes if words in note.message for id_ in note.ids]


def tree(imported):
    return {path: node.relation for path, node in imported.home.nodes.items() if node.parent}


def test_procthor():
    imported = import_data(house())
    home = imported.home
    assert tree(imported) == {
        "kitchen/fridge": "in",
        "kitchen/fridge/egg": "in",
        "bedroom/dresser": "in",
        "bedroom/dresser/pen": "on",
        "bedroom/dresser/watch": "in",
    }
    fridge = home.nodes["kitchen/fridge"]
    assert (fridge.id, fridge.position, fridge.yaw, fridge.closed) == ("Fridge|1|0", (1, 2, 0.9), 1.571, True)
    assert home.doors["living_room"] == {"kitchen": (4, 1.5), "bedroom": (8, 2)}
    assert home.start == "living_room"
    assert [room for room in home.rooms if home.nodes[room].closed] == ["bedroom"]
    assert noted(imported, "outside door") == ["door|0|1"]


@pytest.mark.parametrize(("degrees", "facing"), [(0, (0, 1)), (90, (1, 0)), (180, (0, -1)), (270, (-1, 0))])
def test_procthor_furniture_faces_where_unity_turns_it(degrees, facing):
    data = house()
    data["objects"][0]["rotation"] = xyz(0, degrees, 0)
    yaw = import_data(data).home.nodes["kitchen/fridge"].yaw
    assert (math.sin(yaw), -math.cos(yaw)) == pytest.approx(facing, abs=1e-3)  # at a yaw of 0 a front faces -y


def test_an_objaverse_id_is_no_type():
    data = house()
    data["objects"] = [
        {"id": "small|1|0", "assetId": "0cd1" * 8},
        {"id": "1|1", "assetId": "0cd1" * 8, "objectType": "Wok"},
    ]
    assert sorted(node.type for node in import_data(data).home.nodes.values() if node.parent) == ["unknown", "wok"]


def test_holodeck():
    imported = import_data(holodeck())
    assert imported.format == "Holodeck"
    assert tree(imported) == {
        "kitchen/dishwasher": "in",
        "study/writing_desk": "in",
        "study/writing_desk/desk_lamp": "on",
        "study/ceiling_light": "in",
    }
    assert imported.home.doors["dining_room"] == {"kitchen": None, "study": (8, 1.5)}
    assert not imported.home.nodes["study"].closed
    assert not noted(imported, "no way in")


def early_thor(item, box_key):
    item = dict(item)
    box = item.pop("axisAlignedBoundingBox")
    low, high = ([box["center"][axis] + sign * box["size"][axis] / 2 for axis in "xyz"] for sign in (-1, 1))
    item[box_key] = low + high if box_key == "bounds3D" else {"objectBoundsCorners": [xyz(*low), xyz(*high)]}
    if "isOpen" in item:
        item["isopen"] = item.pop("isOpen")
    if len(item["parentReceptacles"] or ()) == 1:
        item["parentReceptacle"] = item.pop("parentReceptacles")[0]
    return item


@pytest.mark.parametrize(
    "data",
    [
        {item["objectId"]: item for item in thor()},
        {"objects": {item["objectId"]: item for item in thor()}},
        {item["objectType"]: [item] for item in thor()},
        [early_thor(item, "bounds3D") for item in thor()],
        [early_thor(item, "objectBounds") for item in thor()],
    ],
    ids=["by id", "event by id", "by type", "bounds3D", "objectBounds"],
)
def test_every_layout_of_thor_gives_one_home(data, tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(data))
    assert dict(import_file(tmp_path / "scene.json").home.nodes) == dict(import_data(thor()).home.nodes)


def test_virtualhome_words_in_any_spelling():
    data = graph(["1 Kitchen", "2 Bedroom", "3 freezer open."], ["3 inside. 2"])
    data["nodes"][2]["class_name"] = " Freezer "
    assert not import_data(data).home.nodes["bedroom/fridge"].closed


def test_virtualhome_script_names():
    nodes = ["1 Dining_Room", "2 Home_Office", "3 freezer CLOSED", "4 light"]
    imported = import_data(graph(nodes, ["3 INSIDE 1", "4 INSIDE 2"]))
    assert set(tree(imported)) == {"kitchen/fridge", "living_room/light_switch"}
    assert noted(imported, "means another type") == ["1", "2", "3", "4"]
    both = import_data(graph(["1 Kitchen", "2 Dining_Room", "3 freezer", "4 fridge"], ["3 INSIDE 1", "4 INSIDE 2"]))
    assert set(tree(both)) == {"kitchen/freezer", "dining_room/fridge"}


def test_thor():
    imported = import_data({"objects": thor(), "sceneName": "FloorPlan7_physics"})
    assert imported.places["Fork|1"] == "kitchen/dining_table/plate/fork"
    assert imported.places["DiningTable|1/2"] == "kitchen/dining_table"
    assert imported.places["Ball|1"] == "kitchen/ball"  # under the table and the chair
    assert tree(imported)["kitchen/dining_table/mug"] == "on"
    assert noted(imported, "furniture at their position") == ["Mug|1"]
    assert tree(imported)["kitchen/drawer/knife"] == "in"
    assert [node.name for node in imported.home.nodes.values() if node.closed] == ["drawer"]
    assert imported.home.nodes["kitchen/dining_table"].size == (1.5, 1, 0.8)


def test_virtualhome():
    imported = import_data(virtualhome() | {"trimmed_nodes": [{"id": 50, "class_name": "fork"}]})
    assert noted(imported, "Trimmed") == ["50"]
    assert imported.places["8"] == "bedroom/closet/closetdrawer/sock"
    assert imported.places["5"] == "kitchen/wallshelf"
    assert imported.home.start == "bedroom"
    assert set(imported.home.doors["bedroom"]) == {"kitchen", "bathroom"}
    assert noted(imported, "no way in") == ["10"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_cycle_is_broken_by_size(order):
    data = graph(["1 Kitchen", "2 box", "3 cabinet"][::order], ["2 INSIDE 3", "3 INSIDE 2", "2 INSIDE 1"])
    imported = import_data(data)
    assert imported.places["2"] == "kitchen/cabinet/box"
    assert sorted(noted(imported, "cycle")) == ["2", "3"]


def test_measured_sizes_outrank_typical_ones_in_a_cycle():
    data = graph(["2 box", "3 cabinet"], ["2 INSIDE 3", "3 INSIDE 2"])
    for node, side in zip(data["nodes"], (2, 0.5)):
        node["bounding_box"] = {"center": [0, 1, 0], "size": [side] * 3}
    assert import_data(data).places["3"] == "room/box/cabinet"


def test_names_keep_their_letters():
    assert import_data(graph(["1 Küche", "2 cup/saucer"], ["2 INSIDE 1"])).places["2"] == "Küche/cup_saucer"


@pytest.mark.parametrize("name", ["Küche", "Séjour", "रसोई", "부엌"])
def test_a_decomposed_name_imports_as_one_composed_name(name):
    apart = unicodedata.normalize("NFD", name)
    data = {"nodes": [{"id": 1, "class_name": apart, "category": "Rooms"}]}
    assert import_data(data).home.rooms == [name]
    room = {"name": apart, "footprint": {"type": "box", "dims": [3, 3]}}
    data = {"rooms": [room], "locations": [{"category": "table", "parent": name}]}
    assert list(import_data(data).home.nodes) == [name, f"{name}/table0"]


def test_an_id_with_a_decimal_point_is_the_same_id():
    data = graph(["1 Kitchen", "2 sofa"], ["2 INSIDE 1"])
    data["nodes"][0]["id"] = 1.0
    assert import_data(data).places == {"1": "kitchen", "2": "kitchen/sofa"}


def test_a_graph_without_rooms_or_edges_answers():
    imported = import_data({"nodes": graph(["1 fridge", "2 sofa", "3 bed"])["nodes"]})
    assert noted(imported, "unnamed room") == ["1", "2", "3"]
    assert sgs.where(imported.home, "milk").places[0].place == "room/fridge"


def test_a_closed_door_with_a_way_around_closes_no_room():
    doors = {4: "12", 5: "23", 6: "13"}
    nodes = ["1 Kitchen", "2 Bedroom", "3 Bathroom", "4 door OPEN", "5 door OPEN", "6 door CLOSED"]
    imported = import_data(graph(nodes, [f"{door} BETWEEN {room}" for door, rooms in doors.items() for room in rooms]))
    assert not any(node.closed for node in imported.home.nodes.values())
    assert noted(imported, "way around") == ["6"]


def test_a_repeated_id_and_bad_geometry_lose_nothing():
    data = house()
    data["objects"].append({"id": "Fridge|1|0", "assetId": "Fridge_1", "position": xyz(math.nan, 0, 0)})
    imported = import_data(data)
    assert sum(node.id == "Fridge|1|0" for node in imported.home.nodes.values()) == 2
    assert noted(imported, "Share an id") == noted(imported, "no valid position") == ["Fridge|1|0"]


def test_both_hydra_layouts_agree():
    old, new = import_data(hydra(), labels={7: "table", 9: "mug"}), import_data(hydra(new=True))
    assert dumps(old.home) == dumps(new.home)
    assert new.places[str(BIG + 7)] == "room_2/table/mug"
    assert noted(new, "nearest place") == [str(BIG + 6)]
    assert new.home.doors["room_1"] == {"room_2": (3, 0)}
    assert new.home.start == "room_2"
    assert len(noted(import_data(hydra()), "integer label")) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "7: table\n9: mug"),
        ("a.json", '{"7": "table", "9": "mug"}'),
        ("a.yaml", "object_labels: [7]\nlabel_names:\n- {label: 7, name: table}\n- {label: 9, name: mug}"),
        ("a.csv", "name,red,id\ntable,0,7\nmug,1,9"),
        ("a.csv", "id,name\n7.0,table\n9.0,mug"),
    ],
)
def test_label_files(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert "room_2/table/mug" in import_data(hydra(), labels=tmp_path / name).home.nodes


@pytest.mark.parametrize("path", WORLDS, ids=lambda path: path.stem)
def test_worlds_agree_with_pyrobosim(path):
    from pyrobosim.core import WorldYamlLoader

    data = yaml.safe_load(path.read_text())
    del data["robots"]
    real, home = WorldYamlLoader().from_yaml(data, path.parent), import_file(path).home
    nodes = {node.id: node for node in home.nodes.values()}
    assert set(nodes) == {entity.name for entity in real.rooms + real.hallways + real.locations + real.objects}
    assert all(node.name == node.id for node in nodes.values())
    for room in real.rooms:
        assert np.allclose(sorted(nodes[room.name].outline), sorted(set(room.polygon.exterior.coords)), atol=1e-3)
    for hall in real.hallways:
        assert set(home.doors[hall.name]) == {hall.room_start.name, hall.room_end.name}
        for room in hall.room_start, hall.room_end:
            door = type(room.polygon.centroid)(home.doors[hall.name][room.name])
            assert room.polygon.exterior.distance(door) < 0.01
            assert hall.polygon.contains(door)
    for entity in real.hallways + real.locations:
        assert nodes[entity.name].closed == (not entity.is_open)
    for location in real.locations:
        node = nodes[location.name]
        assert node.parent == location.parent.name
        assert math.dist(node.position[:2], (location.pose.x, location.pose.y)) < 0.16  # a footprint may be off centre
        assert math.cos(node.yaw - location.pose.get_yaw()) > 0.9999
    for thing in real.objects:
        node, holder = nodes[thing.name], thing.parent.parent
        assert f"{holder.parent.name}/{holder.name}" in [node.parent, *(node.elsewhere or ())]
        assert node.position is None or math.dist(node.position, (thing.pose.x, thing.pose.y)) < 1e-3
        assert holder.is_open or node.relation == "in"


def test_a_closed_hallway_and_a_spawn_as_parent():
    data = world()
    data["hallways"][0]["is_open"] = "false"
    data["objects"].append({"name": "pear", "category": "apple", "parent": "counter0_left"})
    imported = import_data(data)
    assert imported.home.nodes["hall_bathroom_kitchen"].closed
    assert imported.places["pear"] == "bathroom/counter0/pear"


def slots(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from slots(value)


ODD = [
    None,
    "",
    " ",
    "a/b\n",
    "\ud800",
    "<<",
    -1,
    0,
    1e300,
    10**400,
    math.nan,
    math.inf,
    True,
    [],
    {},
    [[]],
    "x" * 3000,
]


def damaged(scene, edits):
    data = copy.deepcopy(scene)
    for where, what in edits:
        places = list(slots(data))
        holder, key = places[where % len(places)]
        other, other_key = places[what % len(places)]
        if what % 5 == 0:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(other[other_key] if what % 5 == 1 else ODD[what % len(ODD)])
    return data


@settings(max_examples=300)
@given(st.sampled_from(SCENES), st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9999)), max_size=3))
def test_any_damage_gives_a_sound_home_or_our_error(scene, edits):
    try:
        home = import_data(damaged(scene, edits)).home
    except FileError:
        assert edits
        return
    assert dict(loads(dumps(home)).nodes) == dict(home.nodes)
    assert np.isfinite(Layout(home).distances([home.start], home.rooms)).all()


@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from(["INSIDE", "ON"]), st.integers(0, 9)), max_size=20))
def test_any_edges_keep_every_object(edges):
    names = "Kitchen", "Bedroom", "box", "box", "table", "mug", "rug", "zzyzx", "cabinet"
    imported = import_data(
        graph([f"{i} {name}" for i, name in enumerate(names)], [f"{a} {r} {b}" for a, r, b in edges])
    )
    assert sorted(imported.places) == list("012345678")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{\n"nodes": [,]}', r"a.json:2: Not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"nodes": [{"class_name": "mug"}]}', "at nodes.0: 'id' is missing"),
        ("a.yaml", "rooms:\n- footprint:\n    dims: [1, wide]", r"a.yaml:3: .* rooms.0.footprint.dims.1"),
        ("a.yaml", "rooms: [kitchen]", "An apartment needs no import"),
        ("a.sparkdsg", "", "save it as .json"),
        ("a.json", '{"nodes": [{"id": 5.9e18, "layer": 2, "attributes": {}}]}', "nodes.0.id: .* has lost digits"),
        ("a.json", '{\n// mine\n"nodes": []}', r"a.json:2: .* remove the comment"),
        ("a.json", '[{"objectId": "Mug|1", "position": {"x": "N/A"}}]', r"^[^\n]* at 0.position.x: [^\n]*$"),
        ("a.json", '{"nodes": [', "ends too early"),
        ("a.json", '{"nodes": []}\n{"nodes": []}', r"a.json:2: .* \.jsonl"),
    ],
    ids=range(11),
)
def test_errors_say_where(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(FileError, match=message):
        import_file(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("flat.world", b'<?xml version="1.0"?>\n<sdf>\n  <!-- note: a: b -->\n</sdf>'),
        ("flat.yaml", b"<robot>\n  <link/>: a: b\n</robot>"),
        ("flat.usda", b'#usda 1.0\ndef Xform "a" {\n  x: y: z\n}'),
        ("flat.glb", b"glTF\x02\x00\x00\xff\xfe"),
        ("flat.toml", b"[rooms]\nkitchen = 1"),
        ("flat.csv", b"room,thing\nkitchen,mug"),
        ("flat.json", b'{"object_instances": []}'),
    ],
)
def test_an_unread_format_is_told_which_are_read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FileError, match=r"formats that are read are .*AI2-THOR, .*pyrobosim"):
        import_file(tmp_path / name)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_json_lines(tmp_path, end):
    (tmp_path / "all.jsonl").write_bytes(end.join([json.dumps(house()), json.dumps(thor()), ""]).encode())
    assert import_file(tmp_path / "all.jsonl", scene="1").format == "AI2-THOR"


def test_command(tmp_path):
    source, output = tmp_path / "all.json", tmp_path / "home.yaml"
    source.write_text(json.dumps({"living_rooms": [thor(), thor()[:3]]}))

    def run(*more):
        return CliRunner().invoke(main, ["import", str(source), "-o", str(output), *more])

    assert "Pick one with --scene: living_rooms/0, living_rooms/1" in run().stderr
    assert "1 room and 2 things from AI2-THOR" in run("--scene", "living_rooms/1").stdout
    assert run("--scene", "living_rooms/0").exit_code == 2
    assert list(sgs.load(output).nodes) == ["living_room", "living_room/chair", "living_room/dining_table"]
    assert json.loads(run("--scene", "living_rooms/0", "--force", "--json").stdout)["things"] == 10
    assert "an input" in run("--scene", "living_rooms/0", "--force", "-o", str(source)).stderr
