"""A small home, a clock that tests set, and a robot that looks where it is told."""

import scenegraph_search as sgs
from scenegraph_search.search.world import WorldModel

START = 1_700_000_000.0
HOUR = 3600
DAY = 24 * HOUR
FLAT = """
rooms:
  kitchen:
    doors: [hall]
    in:
      counter: {}
      table: {}
      fridge: {closed: true}
  hall:
    in: [shelf, sideboard]
"""


class Clock:
    def __init__(self):
        self.time = START

    def __call__(self):
        return self.time


def flat_world(home=FLAT, **options):
    clock = Clock()
    return WorldModel(sgs.loads(home), clock=clock, **options), clock


def act(search, kind, place, **report):
    return search.report(sgs.Action(kind, place, step=search.steps), **report)


def visit(search, place, *seen):
    """Go to a place, which without geometry is to another side of it, and look. The detector has seen no more."""
    act(search, "go", place)
    act(search, "look", place, seen=seen, detections=[])


def errand(world, place, *seen):
    """A search for something else, which is left after one look."""
    search = world.search("umbrella")
    visit(search, place, *seen)
    return search


def chances(answer):
    by_place = {}
    for place, _, probability in answer.places:
        by_place[place] = by_place.get(place, 0) + probability
    return by_place | {None: answer.absent}


def paths_of(world, name):
    return [path for path, node in world.home.nodes.items() if node.type == name]


def finish(search, truth):
    """Drive a search with a detector that lists what `truth` has at each place. Returns the actions."""
    actions = []
    while not search.done:
        actions.append(action := search.next_action())
        search.report(action, seen=truth.get(action.place, []) if action.action == "look" else [], detections=[])
    return actions
