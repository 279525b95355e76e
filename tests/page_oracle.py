"""What must hold of a home's text after any edit, worked out without the editor's own code."""

import re
from itertools import combinations, pairwise
from typing import NamedTuple

import shapely
import yaml

import scenegraph_search as sgs

# A comment starts with the name of what it is about. Every name is used once.
COTTAGE = """\
# file: the cottage, as measured
name: cottage  # file: for now
start: porch
rooms:
  # porch: muddy
  porch:  # porch: unheated
    outline: [[0, 0], [2.5, 0], [2.5, 7], [0, 7]]  # porch: paced out
    doors:
      galley: [2.5, 1]  # door: squeaks
      snug: [2.5, 5]  # door: has a cat flap
    in:
      # stool: painted
      stool: {position: [0.5, 3.5], size: [0.3, 0.3, 0.45]}  # stool: three legs

  galley:
    type: kitchen
    outline:
    - [2.5, 0]  # corner: by the step
    # corner: damp
    - [7, 0]
    - [7, 3]  # corner: by the flue
    - [2.5, 3]
    doors: {snug: [6, 3]}
    in:
      # freezer: keep shut
      # freezer: really
      freezer:  # freezer: hums
        position: [6.4, 0.6]  # freezer: by the socket
        size: [0.7, 0.7, 1.6]
        closed: true
        in:
          - peas  # peas: last year's
          # sorbet: lemon
          - sorbet
        # freezer: on: [radio]
      counter: {position: [4.5, 2.2],  # counter: slate
                size: [1.6, 0.6, 0.9],
                on: [kettle,  # kettle: leaks
                     toaster]}  # toaster: new
  # snug: faces south
  snug:
    outline: [[2.5, 3], [7, 3], [7, 7], [2.5, 7]]
    in: {sofa: {position: [4.5, 6], size: [2, 0.9, 0.8], on: [quilt]},  # sofa: green
         # desk: inherited
         desk: {position: [6, 4.4], size: [1.2, 0.6, 0.75], yaw: 0.5}}
# file: that is all
"""
COMMENT = re.compile(r"# (\w+): .*")


class Oracle:
    """Follows a home through its edits. It must be told of new names and of merges."""

    def __init__(self):
        self.owners = {found[0]: found[1] for found in COMMENT.finditer(COTTAGE)}

    def follow(self, old, new):
        self.owners = {comment: new if owner == old else owner for comment, owner in self.owners.items()}

    def check(self, text):
        home = sgs.loads(text)
        self._check_comments(text, {node.name for node in home.nodes.values()})
        _check_plan(home)
        return home

    def _check_comments(self, text, names):
        lines = text.splitlines()
        entries = list(_entries(yaml.compose(text), ()))
        found = [(number, comment) for number, line in enumerate(lines) if (comment := COMMENT.search(line))]
        written = [comment[0] for _, comment in found]
        assert len(written) == len(set(written))
        for comment, owner in self.owners.items():
            if owner not in ("corner", "door"):  # those go when their walls do
                assert (comment in written) == (owner == "file" or owner in names), comment
        self.owners = {comment: self.owners[comment] for comment in written}
        for number, comment in found:
            path = _subject(lines, number, comment.start(), entries)
            owner = self.owners[comment[0]]
            if owner in ("corner", "door"):
                assert {"corner": "outline", "door": "doors"}[owner] in path, comment[0]
            elif owner != "file":
                things = [name for key, name in pairwise(path) if key in ("rooms", "in", "on")]
                assert things[-1] == owner, comment[0]


class Entry(NamedTuple):
    line: int
    column: int
    last_line: int
    path: tuple  # the keys that lead to it


def _entries(node, above):
    """Each key and each name in a list, in the order of the text."""
    if isinstance(node, yaml.ScalarNode):
        return
    for entry in node.value:
        key, value = entry if isinstance(node, yaml.MappingNode) else (entry, entry)
        path = (*above, key.value) if isinstance(key, yaml.ScalarNode) else above
        if path != above:
            yield Entry(key.start_mark.line, key.start_mark.column, value.end_mark.line, path)
        yield from _entries(value, path)


def _subject(lines, number, column, entries):
    """As a reader takes it: a comment is about its own line, else the next, unless it is indented under the last."""
    if lines[number][:column].strip():
        on_line = [entry for entry in entries if entry.line == number]
        return next((entry for entry in on_line if entry.last_line == number), on_line[-1]).path
    following = next((entry for entry in entries if entry.line > number), None)
    if following and following.column >= column:
        return following.path
    return next((entry.path for entry in reversed(entries) if entry.line < number and entry.column < column), ())


def floors_of(home):
    return {room: shapely.Polygon(home.nodes[room].outline) for room in home.rooms}


def _check_plan(home):
    floors = floors_of(home)
    for one, other in combinations(floors.values(), 2):
        assert one.intersection(other).area < 0.02
    for room, floor in floors.items():
        for other, door in home.doors.get(room, {}).items():
            if door and floor.distance(floors[other]) < 0.01:
                assert floor.exterior.distance(shapely.Point(door)) < 0.31, f"the door from {room} to {other}"
        for path in home.children(room):
            spot = shapely.Point(home.nodes[path].position)
            holders = [other for other in floors if floors[other].buffer(-0.01).contains(spot)]
            assert holders in ([], [room]), path
