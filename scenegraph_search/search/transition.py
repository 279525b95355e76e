"""Where an action leaves the robot, what it opens, and what follows if it fails."""

from dataclasses import replace
from math import dist

from ..belief import Belief
from ..belief.belief import Failure, Refusal
from ..belief.constants import EXISTENCE, LASTING, LIMITS
from ..belief.existence import without_missed
from ..belief.map_edit import MapEdit
from ..scene.doors import door_chance
from ..scene.home import is_room, room_of, stop_of
from ..scene.schema import Point
from ..scene.surveys import progress
from ..sensors import Report
from ..sensors.floors import rooms_at
from ..sensors.goals import AVOIDED
from .state import State

GOALS = 3  # that are tried at a place before it counts as having failed


def after_action(state: State, report: Report, place: str) -> State:
    if report.failed:
        return _after_failure(state, report, place)
    action = report.action
    belief = state.belief
    visits = state.visits.with_aborts(f"{action.action} {place}", 0)
    if action.goal and report.pose and action.action == "look" and dist(action.goal[:2], report.pose[:2]) > AVOIDED:
        belief = _with_refusal(belief, place, action.goal[:2])  # it is not asked for again and again
    if action.goal and action.action == "look" and place in progress(belief.scene):
        visits = visits.with_surveyed(place, action.goal)
    if action.action == "open" and belief.scene.nodes[place].door_guessed:
        belief = _with_door(belief, place, is_there=True)

    at, point, moves = destination(state, report, place)
    belief = replace(
        belief,
        at=at,
        point=point,
        moves=moves,
        came_from=belief.at,
        opened={**belief.opened, **dict.fromkeys(_opened(belief, report, place), belief.time)},
        failures=tuple(each for each in belief.failures if each[:2] != (action.action, place)),
    )
    return state.with_belief(belief).with_visits(visits)


def _after_failure(state: State, report: Report, place: str) -> State:
    """A goal that fails gives way to another at that place. A lid may be locked, so it waits for a while."""
    action = report.action
    belief = replace(state.belief, came_from=state.at)
    visits = state.visits
    if action.action != "open" and (doubted := _left_open(state)):
        # What an earlier task left open may be shut again, so this says nothing of the place.
        return state.with_belief(
            replace(belief, opened={k: time for k, time in belief.opened.items() if k not in doubted})
        )
    if action.goal and action.action != "open":
        key = f"{action.action} {place}"
        visits = visits.with_aborts(key, visits.aborts.get(key, 0) + 1)
        belief = _with_refusal(belief, place, action.goal[:2])
        if visits.aborts[key] < GOALS:
            return state.with_belief(belief).with_visits(visits)
    elif action.goal and not is_room(place):
        visits = replace(visits, stuck={**visits.stuck, place: belief.moves})
        belief = _with_refusal(belief, place, action.goal[:2])

    own = [each for each in belief.failures if each[:2] == (action.action, place)]
    own = [*own, Failure(action.action, place, belief.time)][-LIMITS.failures :]
    belief = replace(belief, failures=(*(each for each in belief.failures if each[:2] != own[0][:2]), *own))
    belief = without_missed(belief, state.task, [place])
    node = belief.scene.nodes.get(place)
    if node and node.door_guessed and action.action == "open":
        chance = door_chance(node)
        if chance * EXISTENCE.fails_anyway ** len(own) < 1 - chance:
            belief = _with_door(belief, place, is_there=False)
    return state.with_belief(belief).with_visits(visits)


def _with_door(belief: Belief, place: str, is_there: bool) -> Belief:
    """The belief once it is settled whether a door that was only guessed is there."""
    edit = MapEdit(belief.scene)
    edit.home.update(place, closed=is_there)
    return replace(
        belief.with_map(edit), failures=tuple(each for each in belief.failures if each[:2] != ("open", place))
    )


def _left_open(state: State) -> list[str]:
    """What this task takes to be open only because an earlier one has opened it."""
    task = state.task
    earlier = [path for path, time in state.belief.opened.items() if task.began - LASTING.open <= time < task.began]
    return [path for path in earlier if task.leaves_open or is_room(path)]


def _with_refusal(belief: Belief, place: str, point: Point) -> Belief:
    refusal = Refusal(belief.scene.nodes[room_of(place)].floor, point, belief.time)
    return replace(belief, refusals=(*belief.refusals, refusal))


def _opened(belief: Belief, report: Report, place: str) -> list[str]:
    """What an action that has worked shows to be open. All that hides an open thing is open too."""
    tree = belief.scene.tree
    node = tree.index[place]
    is_entered = report.action.action == "open" or is_room(place)
    lid = node if is_entered and tree.closed[node] else tree.around[node]
    paths = []
    while lid:
        paths.append(tree.paths[lid])
        lid = tree.around[lid]
    return paths


def destination(state: State, report: Report, place: str) -> tuple[str, Point | None, int]:
    """Where the robot is after an action, its point, and how often it has moved by then."""
    belief = state.belief
    action = report.action
    is_door = action.action == "open" and is_room(place)
    if is_door and not state.task.sensor.sees_rooms:  # it is on its way
        return belief.at, belief.point, belief.moves
    at = stop_of(place)
    pose = None if is_door else action.goal or action.planned_pose or report.pose
    point = tuple(pose[:2]) if pose else None
    if point and action.action == "look" and (action.planned_pose or report.pose):  # it may look through a door
        rooms = rooms_at(belief.scene, point, near=room_of(place))
        at = rooms[0] if rooms and room_of(place) not in rooms else at
    if action.action == "go" or at != belief.at:
        return at, point, belief.moves + 1
    return at, point or belief.point, belief.moves
