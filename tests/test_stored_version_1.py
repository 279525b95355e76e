"""Files that release 0.1.0 wrote. `as-written.json` says what that release itself made of them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import scenegraph_search as sgs
from scenegraph_search.reasoning import habits

FILES = Path(__file__).parent / "data" / "version-1"
WRITTEN = json.loads((FILES / "as-written.json").read_text())
LAST_WRITE = 1_740_432_000


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    shutil.copytree(FILES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def rows(memory):
    return sorted(list(observation[:5]) for observation in memory.observations())


def test_a_memory_is_read_whole_and_left_as_it_is():
    memory, home = sgs.Memory("memory.db"), sgs.load("home.yaml")
    assert rows(memory) == sorted(WRITTEN["memory"])
    now = habits.evidence(memory, LAST_WRITE)
    assert sgs.where(home, "wallet", evidence=now).places[0].place == "hall/sofa"
    assert sgs.where(home, "banana", evidence=now).places[0].place == "kitchen/counter"
    assert Path("memory.db").read_bytes() == (FILES / "memory.db").read_bytes()


def test_a_memory_is_migrated_by_its_first_write():
    memory, search = sgs.Memory("memory.db"), sgs.Search(sgs.load("home.yaml"), "wallet")
    search.report(sgs.Action("look", "sofa"))
    assert memory.record(search) == len(memory) - len(WRITTEN["memory"]) > 0
    assert all(row in rows(memory) for row in WRITTEN["memory"])
    with closing(sqlite3.connect("memory.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)


@pytest.mark.parametrize("name", ["search.json", "camera.json", "finished.json"])
def test_a_saved_search_resumes_where_it_was(name):
    search = sgs.Search.load(name)
    search.save("again.json")
    for each in search, sgs.Search.load("again.json"):
        assert WRITTEN[name] | {"nodes": sorted(WRITTEN[name]["nodes"])} == {
            "steps": each.steps,
            "seconds": pytest.approx(each.seconds),
            "at": each.at,
            "found_at": each.found_at,
            "nodes": sorted(each.home.nodes),
            "next": None if each.done else list(each.next_action()[:2]),
        }
    while not search.done:
        search.report(search.next_action())
    assert search.id == sgs.Search.load(name).id


def test_a_served_session_resumes():
    from fastapi.testclient import TestClient

    from scenegraph_search.server import Service, create_app

    Path("state").mkdir()
    shutil.copy("search.json", "state/abc.search.json")
    with TestClient(create_app(Service(sgs.load("studio")), state="state"), base_url="http://localhost") as client:
        state = client.get("/sessions/abc").json()
        assert (state["target"], state["steps"]) == ("wallet or purse", 5)
        assert client.post("/sessions/abc/reports", json={"action": state["action"]}).json()["steps"] == 6


def test_a_search_that_had_ended_has_its_outcome():
    search = sgs.Search.load("finished.json")
    assert search.done and search.outcome == ("found" if WRITTEN["finished.json"]["found_at"] else "probably absent")
