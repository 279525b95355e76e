"""Which sites a robot can get to, and how long it takes."""

from typing import NamedTuple

import numpy as np

from ..scene.home import is_room, room_of
from ..scene.layout import Layout
from ..scene.map_review import check_frame
from ..scene.tree import Bools, Floats, Ints
from ..sensors import Views
from .belief import Belief

ATTEMPTS = 2  # what failed is tried again once all else is done


class Reach(NamedTuple):
    """The sites that can be searched, the seconds of travel to each, and the layout that avoids blocked rooms."""

    sites: Ints
    travel: Floats
    layout: Layout


def reach(belief: Belief, views: Views, wanted: Bools) -> Reach:
    """Of the wanted sites, those within the robot's reach. What has failed is left for last."""
    index = belief.alternatives.scene.tree.index
    robot = belief.task.robot
    needs = {"go": views.stop[:, None], "open": views.lids, "look": views.node[:, None]}
    here = np.array([belief.scene.tree.index[belief.at]])
    for attempt in range(1, ATTEMPTS + 1):
        failed = _failed(belief, attempt)
        allowed = wanted & (views.height <= robot.reach)
        for kind, place in failed:
            if place in index:
                allowed &= (needs[kind] != index[place]).all(axis=1)
        layout = open_layout(belief, attempt)
        sites = np.flatnonzero(allowed)
        travel = layout.between(here, belief.alternatives.origin[views.stop[sites]])[0] / robot.speed
        has_way = travel < np.inf
        if has_way.any() or not failed:
            break
    return Reach(sites[has_way], travel[has_way], layout)


def open_layout(belief: Belief, attempt: int = 1) -> Layout:
    """The layout without the rooms that the robot has failed to enter so often."""
    belief.scene.floor_plan.derived(check_frame)
    blocked = {place for kind, place in _failed(belief, attempt) if kind != "look" and is_room(place)}
    return Layout(belief.scene, blocked - {room_of(belief.at)}, belief.task.robot.base_radius)


def _failed(belief: Belief, attempt: int) -> list[tuple[str, str]]:
    """A lid that failed once is tried from another goal as soon as the robot has been elsewhere."""
    due = {("open", place) for place, moves in belief.visits.stuck.items() if belief.moves > moves}
    return [key for key, times in belief.failures.items() if times >= (ATTEMPTS if key in due else attempt)]
