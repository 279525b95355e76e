"""A memory's file under several processes, and the files of earlier releases."""

import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import scenegraph_search as sgs
from scenegraph_search.memory import Memory, Observation

DATA = Path(__file__).parent / "data"
T = 1_700_000_000.0
SOFA, DESK, BED = "living room/sofa", "living room/desk", "living room/bed"

WRITER = """
import sys
from scenegraph_search import Memory, load
home = load("studio")
while path := input("\\n"):
    Memory(path).remember(home, sys.argv[1], "sofa", when=1_700_000_000)
"""


@pytest.fixture
def home():
    return sgs.load("studio")


def old_memory(folder, path):
    return Memory(shutil.copy(DATA / folder / "memory.db", path))


def before_statement(monkeypatch, start, act):
    """Call `act` once, just before the first SQL statement that begins with `start`. Returns its result in a list."""
    connect = sqlite3.connect
    waiting = [act]
    results = []

    def trace(statement):
        if waiting and statement.startswith(start):
            try:
                results.append(waiting.pop()())
            except sgs.Error as error:  # SQLite would swallow it
                results.append(error)

    def traced(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(trace)
        return database

    monkeypatch.setattr(sqlite3, "connect", traced)
    return results


def test_a_writer_that_waited_for_another_to_migrate_the_file_loses_nothing(home, tmp_path, monkeypatch):
    memory = old_memory("version-1", tmp_path / "memory.db")
    before = len(memory)
    other = before_statement(monkeypatch, "BEGIN IMMEDIATE", lambda: memory.remember(home, "comb", DESK))
    own = memory.remember(home, "kite", SOFA)
    assert memory.observations("comb") == other
    assert memory.observations("kite") == [own]
    assert len(memory) == before + 2


def test_four_processes_write_to_a_memory_of_version_1_at_once(tmp_path):
    names = "comb", "kite", "torch", "flute"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name], **pipes) for name in names]
    memories = [old_memory("version-1", tmp_path / f"{number}.db") for number in range(15)]
    before = len(memories[0])
    try:
        for line in *(memory.path for memory in memories), "":
            assert all(writer.stdout.readline() for writer in writers)  # each has finished the last round
            for writer in writers:
                writer.stdin.write(f"{line}\n".encode())
    finally:
        for writer in writers:
            writer.communicate()
    assert [len(memory) for memory in memories] == [before + 4] * len(memories)


def test_a_question_during_the_first_write_sees_an_empty_memory(home, tmp_path, monkeypatch):
    memory = Memory(tmp_path / "memory.db")
    during = before_statement(monkeypatch, "COMMIT", lambda: sgs.where(home, "comb", memory=memory).chances)
    memory.remember(home, "comb", SOFA)
    assert during == [pytest.approx(sgs.where(home, "comb").chances)]
    assert sgs.where(home, "comb", memory=memory).places[0].place == SOFA


def test_a_memory_of_version_2_is_read_whole_and_left_as_it_is(tmp_path):
    home = sgs.load(DATA / "version-2/home.yaml")
    memory = old_memory("version-2", tmp_path / "memory.db")
    written = json.loads((DATA / "version-2/as-written.json").read_text())["memory"]
    assert sorted(list(row[:5]) for row in memory.observations()) == written
    assert sgs.where(home, "jar", memory=memory, when=max(row[3] for row in written)).places[0].place == "kitchen/shelf"
    assert memory.path.read_bytes() == (DATA / "version-2/memory.db").read_bytes()


def test_migration_changes_no_row_and_no_answer(tmp_path):
    home = sgs.load(DATA / "version-2/home.yaml")
    memory = old_memory("version-2", tmp_path / "memory.db")
    rows = memory.observations()
    answer = sgs.where(home, "umbrella", memory=memory, when=rows[0].time + 60)
    assert memory.forget("kite") == 0  # a write
    assert memory.path.read_bytes() != (DATA / "version-2/memory.db").read_bytes()
    assert memory.observations() == rows
    assert sgs.where(home, "umbrella", memory=memory, when=rows[0].time + 60).chances == pytest.approx(answer.chances)


def test_every_kind_of_write_reaches_the_next_question(home, tmp_path):
    """Each changes the rows of an object that has been read, and leaves its latest time as it was."""
    memory = Memory(tmp_path / "memory.db")
    miss = Observation("comb", BED, "", T + 9, False, 0.5)
    writes = [
        lambda: memory.remember(home, "comb", SOFA, when=T),
        lambda: memory.add(home, [miss], source="a search"),
        lambda: memory.add(home, [miss._replace(coverage=0.8)], source="a search"),
        lambda: memory.add(home, [Observation("comb", DESK, "on", T - 1, True)], source="another"),
        lambda: memory.retract("another"),
        lambda: memory.forget(place="sofa"),
    ]
    for write in writes:
        write()
        assert memory.recall("comb").logs == {"comb": memory.observations()[::-1]}
    assert memory.recall("comb", now=T).logs == {}


def test_a_question_reads_no_more_rows_of_a_longer_log(home, tmp_path):
    counts = []
    for days in 40, 120:
        memory = Memory(tmp_path / f"{days}.db")
        hours = range(24 * days)
        names = "comb", "hairbrush", "kite"
        memory.add(home, [Observation(name, SOFA, "on", T - 3600 * h, h % 9 > 0) for name in names for h in hours])
        counts.append({key: len(log) for key, log in memory.recall("comb").logs.items()})
    assert counts[0] == counts[1]
    assert counts[0]["kite"] < 10 < counts[0]["comb"] < 500
