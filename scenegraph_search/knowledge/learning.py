"""Knowledge from furnished apartments."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import Error, FileError
from ..files import StrPath, files_below
from ..lexicon.words import content_words, room_type, understand
from ..progress import track
from ..scene import Home, HomeLike, Relation, load
from ..scene.graph import as_home
from ..scene.tree import ITEM
from .roles import is_furniture
from .table import Table
from .tally import Tally

SUFFIXES = (".yaml", ".yml", ".json")
PSEUDOCOUNT = 1.0  # as if one more home had the object somewhere else


def learn(*homes: "HomeLike | StrPath", progress: bool = False) -> Table:
    """Make a table of where things are in these apartments, graphs, files, or folders of files.

    Each home has one vote on each type of object, so thirty books on one shelf count no more than one.
    `progress` shows a progress bar. Raises `sgs.Error` if a file is no home, or if no home lists a thing.
    """
    tally = Tally()
    for home in track(list(_expand(homes)), "Learning", show=progress):
        _count(load(home) if isinstance(home, Path) else home, tally)
    table = tally.table("learned", PSEUDOCOUNT)
    if not table.rows:
        raise Error("There is nothing to learn: these apartments list no things in or on their furniture.")
    return table


def _expand(homes: Iterable["HomeLike | StrPath"]) -> Iterator[Home | Path]:
    seen = set()
    for home in homes:
        if not isinstance(home, str | os.PathLike):
            yield as_home(home)
            continue
        for file in _files(Path(home)):
            if file.resolve() not in seen:
                seen.add(file.resolve())
                yield file


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [file for file in files_below(path, "*") if file.suffix.lower() in SUFFIXES]
    if not files:
        raise FileError.at(path, 0, f"The folder holds no apartment files ({', '.join(SUFFIXES)}).")
    return files


def items(home: Home) -> Iterator[tuple[int, str]]:
    """The things that one might look for, as their index in the tree and their type: all but the furniture."""
    for i, node in enumerate(home.tree.nodes):
        if node.parent and content_words(node.type):
            meaning = understand(node.type)
            # What stands in a room under an unknown name is more likely furniture than not.
            if not is_furniture(meaning.type) and (home.tree.is_item[i] or meaning.how != "unknown"):
                yield i, meaning.type


def _count(home: Home, tally: Tally) -> None:
    tree = home.tree
    found = list(items(home))
    instances = Counter(thing for _, thing in found)
    for i, thing in found:
        vote = 1 / instances[thing]
        holder = tree.nodes[tree.parent[i]]
        if room := room_type(tree.nodes[tree.room[i]].type):
            tally.add(thing, "in", room, vote, room=True)
        relation: Relation = tree.nodes[i].relation if holder.parent else "on"
        name = holder.type if holder.parent else "floor"
        # Milk on the shelf of a fridge tells of fridges, not of shelves.
        if tree.depth[i] > ITEM and holder.relation == "in" and is_furniture(name):
            relation = "in"
            name = home.nodes[holder.parent].type
        if content_words(name):
            # Half says that a bathroom cabinet is no kitchen cabinet; half carries over to homes with other rooms.
            furniture = understand(name, furniture=True).type
            in_this_room = f"{room}/{furniture}" if room else furniture
            tally.add(thing, relation, furniture, vote / 2, room=False)
            tally.add(thing, relation, in_this_room, vote / 2, room=False)
