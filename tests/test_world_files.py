"""A world's file among other programs, and in a folder that is moved."""

import shutil

import pytest
from worlds import errand, flat_world

import scenegraph_search as sgs


def test_the_second_of_two_programs_that_save_one_world_is_refused(tmp_path):
    world, clock = flat_world()
    world.save(file := tmp_path / "world.json")
    first, second = (sgs.WorldModel.load(file, clock=clock) for _ in range(2))
    first.put("wallet", "shelf")
    second.put("mug", "table")
    first.save(file)
    first.save(file)
    with pytest.raises(sgs.Error, match="Another program has saved it"):
        second.save(file)
    assert "hall/shelf/wallet" in sgs.WorldModel.load(file, clock=clock).home.nodes


@pytest.mark.parametrize("keeps_original", [False, True])
def test_a_world_uses_the_memory_that_has_come_along(tmp_path, keeps_original):
    (old := tmp_path / "old").mkdir()
    world, clock = flat_world(memory=old / "memory.db")
    errand(world, "table", "mug")
    world.save(old / "world.json")
    (shutil.copytree if keeps_original else shutil.move)(old, tmp_path / "new")
    sgs.WorldModel.load(tmp_path / "new" / "world.json", clock=clock).put("wallet", "shelf")
    assert {"mug", "wallet"} <= {row.object for row in sgs.Memory(tmp_path / "new" / "memory.db").observations()}


def test_a_world_finds_the_map_that_has_come_along(tmp_path):
    (old := tmp_path / "old").mkdir()
    rows = [[0] * 40, *[[0, *[254] * 38, 0]] * 38, [0] * 40]
    (old / "map.pgm").write_bytes(b"P5 40 40 255\n" + bytes(cell for row in rows for cell in row))
    (old / "map.yaml").write_text(
        "image: map.pgm\nresolution: 0.1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    room = "{outline: [[0, 0], [4, 0], [4, 4], [0, 4]], in: {table: {position: [1, 1]}}}"
    (old / "home.yaml").write_text(f"map: map.yaml\nrooms: {{den: {room}}}")
    sgs.WorldModel(sgs.load(old / "home.yaml")).save(old / "world.json")
    old.rename(tmp_path / "new")
    assert sgs.WorldModel.load(tmp_path / "new" / "world.json").search("mug").next_action().goal
