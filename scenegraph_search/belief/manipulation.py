"""What the robot takes and puts."""

from dataclasses import replace

from ..errors import Error
from ..language import Match
from ..language.places import split_relation
from ..reasoning import Target
from ..scene import RELATIONS, Apartment, Home, Relation, Scene
from ..scene.doors import usual_relation
from ..scene.home import MAX_NAMED, is_room, is_within, stop_of
from ..scene.schema import default_type, fold
from .belief import GRIPPER, Belief
from .constants import LIMITS
from .existence import label_of
from .map_edit import MapEdit
from .record import name_of
from .tracks import Track


def on_map(belief: Belief, thing: str) -> str | None:
    """The path of the thing that is meant. Of several, it is one where the robot is, or where it has just found one."""
    scene = belief.scene
    paths = _called(scene, thing)
    here = [path for path in paths if stop_of(scene.nodes[path].parent) == belief.at]
    meant = here or [path for path in paths if scene.nodes[path].parent in belief.finds] or paths
    if not here and len({scene.nodes[path].parent for path in meant}) > 1:
        raise Error(f"{thing!r} could be {', '.join(meant[:MAX_NAMED])}. Say which.")
    tracks = {path: belief.track_of(path) for path in meant}
    return max(meant, key=lambda path: (not tracks[path].rejected, tracks[path].last_seen), default=None)


def in_hand(belief: Belief, thing: str) -> str | None:
    """The path of the carried thing that is meant. Of several, it is the last one that was taken."""
    if "/" in thing:  # the path that it had
        return None if thing in belief.scene.nodes else in_hand(belief, thing.rpartition("/")[2])
    return next(reversed(_called(belief.carried, thing)), None)


def said_relation(scene: Scene, place: str) -> Relation | None:
    """The relation in words such as "on the fridge". A place's own name, such as "in tray", has none."""
    said = None if scene.matches(place) else split_relation(place)[0]
    return next((relation for relation in RELATIONS if relation == said), None)


def take(belief: Belief, thing: str) -> tuple[Belief, Track | None]:
    """The belief with a thing in the robot's hand, and that thing's track if the map had it."""
    if len(belief.carried.nodes) > LIMITS.carried:
        raise Error(f"A robot is limited to carrying {LIMITS.carried:,} things. Say where it put some.")
    path = on_map(belief, thing)
    carried = Apartment.of(belief.carried)
    edit = MapEdit(belief.scene)
    if path is None:
        if fold(thing) in map(fold, belief.scene.rooms):
            raise Error(f"{thing!r} is a room, which cannot be carried.")
        held = carried.add(Target(thing).word, GRIPPER)
        taken = Track.of_node(held, carried.nodes[held]._replace(parent=belief.at), belief.time)
    else:
        taken = belief.track_of(path)
        _copy(belief.scene, path, carried, GRIPPER, "in")
        edit.remove(path)
        belief = _moved_to(belief, taken.place)
    belief = _without_tracks(belief, path, taken).with_map(edit)
    times = {**belief.taken, name_of(taken.sighting): belief.time}
    return replace(belief, carried=carried.snapshot(), taken=times), taken if path else None


def put(belief: Belief, held: str, place: str, relation: Relation | None) -> tuple[Belief, str]:
    """The belief with a carried thing put down, and its path. `held` is its path in the robot's hand."""
    if place not in belief.scene.nodes:
        raise Error(f"The {belief.carried.nodes[held].name} cannot be put in or on itself.")
    edit = MapEdit(belief.scene)
    if relation is None or (relation == "on" and is_room(place)):  # a room has only its floor
        relation = usual_relation(belief.scene.nodes[place])
    path = _copy(belief.carried, held, edit.home, place, relation)
    edit.added += edit.home.subtree(path)
    carried = Apartment.of(belief.carried)
    carried.remove(held)

    belief = belief.with_map(edit)
    tracks = [Track.of_node(each, belief.scene.nodes[each], belief.time, task=belief.time) for each in edit.added]
    belief = _without_tracks(belief, None, tracks[0]).with_tracks(*tracks)
    tree = belief.alternatives.scene.tree
    looks = belief.looks.without(tree.below(tree.index[path]))  # none before has looked into it
    return _moved_to(replace(belief, carried=carried.snapshot(), looks=looks), place), path


def _without_tracks(belief: Belief, path: str | None, handled: Track) -> Belief:
    """Without those of a node and what it holds, and those off the map that were of the thing which is `handled`."""

    def is_ended(track: Track) -> bool:
        if track.path:
            return path is not None and is_within(track.path, path)
        return track.place == handled.place and label_of(track.sighting) == label_of(handled.sighting)

    return replace(belief, tracks={number: track for number, track in belief.tracks.items() if not is_ended(track)})


def _called(scene: Scene, thing: str) -> list[str]:
    """The things that a path or some words name. One that only may be it counts if no other does."""
    if "/" in thing:
        if is_room(path := scene.resolve(thing)):
            raise Error(f"{path!r} is a room, which cannot be carried.")
        return [path]
    target = Target(thing)
    named = [path for path, node in scene.nodes.items() if node.parent and node.name == thing.strip()]
    if named and thing.strip() != default_type(thing.strip()):  # "mug_2" is not just any mug
        return named
    for match in Match.YES, Match.MAYBE:
        paths = [scene.tree.paths[node] for node in target.listed(scene.tree, match).tolist()]
        if paths:
            return paths
    return named


def _copy(source: Home, path: str, home: Apartment, parent: str, relation: Relation) -> str:
    """Put a thing into another home, with all that it holds. Their positions are then unknown."""
    node = source.nodes[path]
    closed = None if node.door_guessed else node.closed
    copy = home.add(node.name, parent, relation, type=node.type, closed=closed, size=node.size, id=node.id)
    for child in source.children(path):
        _copy(source, child, home, copy, source.nodes[child].relation)
    return copy


def _moved_to(belief: Belief, place: str) -> Belief:
    if stop_of(place) == belief.at:
        return belief
    return replace(belief, at=stop_of(place), point=None, moves=belief.moves + 1)
