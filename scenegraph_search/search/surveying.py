"""What a report adds to the rooms that are being explored: a survey, confirmed furniture, and their types."""

import math

from ..knowledge import vocabulary
from ..metric.camera import Pose
from ..reasoning.places import Places
from ..scene import IN, Apartment, Node, Scene
from ..scene.home import is_room, room_of
from ..scene.positions import position
from ..scene.schema import MAX_SURVEYS, Point, clean_name, default_type
from ..scene.surveys import (
    NONE_LEFT,
    SURE,
    UNNAMED,
    WHOLE_ROOM,
    Progress,
    Survey,
    is_to_explore,
    progress,
    shown,
    stated_type,
)
from ..scene.tree import Floats
from ..sensors import Report
from ..sensors.furnishing import is_holder
from ..sensors.holders import piece_under
from .belief import Belief
from .mapping import MapEdit
from .outlooks import furniture_range, has_survey_left, offer, range_at

WORTH_KEEPING = 0.02  # the share of what is unexplored that a survey must take away, so that a room's list stays short
SEEN_AGAIN = 3.0  # the least that another detection multiplies a piece's odds by,
NOT_SEEN = 0.3  # and what a survey that lacks it does, or an opening that fails
NAMED = 0.9  # the chance from which a room's type is written on the map
SAME_SPOT = 0.2  # metres


def with_rooms_to_explore(scene: Scene) -> Scene:
    """The map with its bare rooms marked, so that they are still explored when they have some furniture."""
    home = Apartment.of(scene)
    for room in scene.rooms:
        if scene.nodes[room].surveys is None and is_to_explore(scene, room):
            home.update(room, surveys=())
    return home.snapshot()


def without_doubtful(scene: Scene, least: float) -> Apartment:
    """The map without the furniture whose chance of being real is below `least`."""
    home = Apartment.of(scene)
    for path, node in scene.nodes.items():
        if node.unconfirmed and node.unconfirmed < least and path in home.nodes and not scene.children(path):
            home.remove(path)
    return home


def room_types(scene: Scene) -> dict[str, dict[str, float]]:
    """The probability of each type for each room, the likeliest first."""
    types = {}
    for node, (stated, *guesses) in Places.of(scene).rooms.items():
        types[scene.tree.paths[node]] = dict(sorted(guesses or [stated], key=lambda guess: -guess[1]))
    return types


def with_explored(covered: Floats, first: Belief, now: Belief) -> Floats:
    """How far each slot has been covered since `first`, where a room's unknown furniture counts once it is found."""
    covered = covered.copy()
    for room, own in progress(now.scene).items():
        slot = now.alternatives.scene.tree.index[room], IN
        if not progress(first.scene)[room].is_explored:
            covered[slot] = max(covered[slot], 1 - own.unexplored / progress(first.scene)[room].unexplored)
    return covered


def with_finished_rooms(belief: Belief) -> Belief:
    """A room counts as explored once no survey is left in it, unless much of it is unseen."""
    rooms = [room for room, own in progress(belief.scene).items() if _is_finished(belief, room, own)]
    if not rooms:
        return belief
    edit = MapEdit(belief.scene, belief.at, is_opened=False)
    for room in rooms:
        edit.home.update(room, surveys=(*progress(belief.scene)[room].surveys[: MAX_SURVEYS - 1], NONE_LEFT))
    return belief.with_map(edit)


def _is_finished(belief: Belief, room: str, own: Progress) -> bool:
    if not own.surveys or own.is_explored or has_survey_left(belief, room, own):
        return False
    return own.is_mostly_seen(can_be_seen=offer(belief, room, own).outlook.shows.sum(axis=0) > 0)


def add_survey(edit: MapEdit, belief: Belief, report: Report, place: str, is_first: bool) -> None:
    """Complete the edit of a report, whose sightings it has already."""
    before = progress(belief.scene)
    if not before:
        return
    survey = _survey(belief, report, place, is_first)
    in_sight = {room: own for room, own in before.items() if survey and _is_in_sight(belief, survey, room, place)}
    for room, own in in_sight.items():
        assert survey is not None
        if not own.is_explored and len(own.surveys) < MAX_SURVEYS and _is_worth_keeping(own, survey):
            edit.home.update(room, surveys=(*own.surveys, survey))
    _file_on_new_pieces(edit, belief.scene, place)
    _weigh_unconfirmed(edit, belief.scene, report, place, survey, in_sight, is_first)
    _name_rooms(edit.home)


def _survey(belief: Belief, report: Report, place: str, is_first: bool) -> Survey | None:
    """A camera's every frame is one. Without a camera, a look at a room is a look all round."""
    robot = belief.task.robot
    action = report.action
    is_look = is_first and belief.task.sensor.shows(report)
    pose = report.pose or (action.planned_pose if is_look else None)
    metres = furniture_range(robot)
    if robot.camera and pose and not report.failed:
        floors = {belief.scene.nodes[room_of(each)].floor for each in (belief.at, place)}
        if action.action == "go" and len(floors) > 1:  # a pose does not say its floor
            return None
        x, y, yaw, pan, tilt = Pose(*pose)
        metres = range_at(robot.camera, tilt, metres)
        return _rounded(Survey(x, y, math.remainder(yaw + pan, math.tau), robot.camera.fov, metres, robot.hit_rate))
    point = pose or action.goal or belief.point or position(belief.scene, place)
    if not (is_look and is_room(place) and point):
        return None
    if belief.task.sensor.sees_rooms:  # its own misses count against the whole room
        return _rounded(Survey(point[0], point[1], 0, math.tau, WHOLE_ROOM, 1))
    return _rounded(Survey(point[0], point[1], 0, math.tau, metres, robot.hit_rate))


def _rounded(survey: Survey) -> Survey:
    return Survey(*(round(float(number), 3) for number in survey))


def _is_in_sight(belief: Belief, survey: Survey, room: str, place: str) -> bool:
    """Another room is seen only through an open door, and only a map shows where that is a gap."""
    here = room_of(place)
    if room == here or survey.range >= WHOLE_ROOM:
        return room == here
    scene = belief.scene
    tree = belief.alternatives.scene.tree
    nodes = [tree.index[room], tree.index[here]]
    is_open = (belief.is_open[nodes] | ~tree.closed[nodes]).all()
    is_beside = room in scene.doors.get(here, ()) and scene.nodes[room].floor == scene.nodes[here].floor
    return bool(is_open and is_beside and progress(scene)[room].ground.geometry.chart)


def _is_worth_keeping(own: Progress, survey: Survey) -> bool:
    after = own.after(survey)
    is_news = after.never_seen.sum() < own.never_seen.sum()
    return bool(is_news or after.unexplored < (1 - WORTH_KEEPING) * own.unexplored)


def _file_on_new_pieces(edit: MapEdit, before: Scene, place: str) -> None:
    """A thing that was seen before its table was has been filed under the room. The report's own place stays."""
    home = edit.home
    for room in {room_of(path) for path in edit.added if is_room(home.nodes[path].parent)} & progress(before).keys():
        scene = home.snapshot()
        for path in before.children(room):
            node = before.nodes[path]
            is_thing = path != place and path in scene.nodes and not is_holder(node.type)
            if not (is_thing and node.position and not scene.children(path)):
                continue
            holder = piece_under(scene, room, node.position)
            if holder in edit.added:
                twins = (each for each in home.children(holder) if _is_same(home, each, node.type, node.position))
                edit.refile(path, holder, next(twins, None))


def _is_same(home: Apartment, path: str, kind: str, spot: Point) -> bool:
    node = home.nodes[path]
    return node.type == kind and math.dist((node.position or spot)[:2], spot[:2]) <= SAME_SPOT


def _weigh_unconfirmed(
    edit: MapEdit,
    before: Scene,
    report: Report,
    place: str,
    survey: Survey | None,
    in_sight: dict[str, Progress],
    is_first: bool,
) -> None:
    """A piece is real if it holds something. Else each action's detection or miss counts once."""
    home = edit.home
    scores = {f"{seen.place}/{clean_name(seen.name)}": seen.score for seen in report.seen}
    has_not_opened = report.action.action == "open" and report.failed
    for path, node in list(home.nodes.items()):
        if node.unconfirmed is None:
            continue
        odds = node.unconfirmed / max(1 - node.unconfirmed, 1e-9)
        if home.children(path):
            odds = math.inf
        elif path not in before.nodes or not is_first:
            continue
        elif path in scores:
            score = scores[path]
            odds *= math.inf if score is None or score >= SURE else max(score / (1 - score), SEEN_AGAIN)
        elif (has_not_opened and path == place) or _is_shown(node, survey, in_sight):
            odds *= NOT_SEEN
        else:
            continue
        chance = 1 - 1 / (1 + odds)
        home.update(path, unconfirmed=None if chance >= SURE else max(round(chance, 2), 0.01))


def _is_shown(piece: Node, survey: Survey | None, in_sight: dict[str, Progress]) -> bool:
    if not (survey and piece.position and piece.parent in in_sight):
        return False
    ground = in_sight[piece.parent].ground
    return bool(shown(ground, survey)[ground.nearest(piece.position)])


def _surest(types: dict[str, float]) -> str | None:
    """The likeliest type or, if that is unsure, one that it is a kind of: a bathroom may be a mere toilet."""
    lineage = vocabulary().room_lineage
    for kind in lineage(next(iter(types))):
        if sum(chance for own, chance in types.items() if kind in lineage(own)) >= NAMED:
            return kind
    return None


def _name_rooms(home: Apartment) -> None:
    """Only a room to which the user has given no type gets one, and only once it has furniture."""
    scene = home.snapshot()
    types = room_types(scene)
    for room in progress(scene):
        node = scene.nodes[room]
        is_guessed = node.type == node.inferred
        if not (is_guessed or node.type == UNNAMED):
            continue
        guess = _surest(types[room]) if scene.children(room) and stated_type(node) == UNNAMED else None
        if guess != node.inferred or (guess and not is_guessed):
            home.update(room, type=guess or default_type(node.name), inferred=guess)
