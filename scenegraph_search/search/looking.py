"""What a report has covered. A look counts in full only from a side that is new to its site."""

from collections.abc import Sequence
from dataclasses import replace
from math import dist

import numpy as np

from ..scene.positions import position
from ..scene.surveys import progress
from ..scene.tree import Floats, Ints
from ..sensors import Look
from ..sensors.goals import AVOIDED
from ..sensors.sides import Stand, points_of, weight
from .aiming import Wish, has_another_side
from .belief import Belief
from .visits import Site

STUCK = 3  # moves that end at one pose
KEPT_STANDS = 24  # for each site; more would only slow a long search


def after_look(belief: Belief, look: Look, stand: Stand) -> Belief:
    task = belief.task
    sites = _sites(belief, task.sensor.covered(look))
    # A survey does not count for the floor, so it uses up no side of that.
    unexplored = {room for room, own in progress(belief.scene).items() if not own.is_explored}
    sites = {site: slots for site, slots in sites.items() if site.place not in unexplored}
    weights = _weights(belief, sites, stand)
    coverage = list(belief.coverage)
    for number, target in enumerate(task.targets):
        if target not in belief.found:
            own = look._replace(detector=task.detectors[number])
            coverage[number] = task.sensor.observe(coverage[number], own, weights)

    stands = dict(belief.visits.stands)
    for site in sites:
        stands[site] = (*stands.get(site, ())[-KEPT_STANDS:], stand)
    spent = set(_sites(belief, task.sensor.beyond_sight(look)))
    if min(detector.hit_rate for detector in task.detectors) < 1:
        for site in sites:
            wish = Wish(site.place, site.is_inside, points_of(stands[site]))
            if _is_stuck(stands[site]) or (site.place == look.place and not has_another_side(belief, wish)):
                spent.add(site)
    visits = replace(belief.visits, stands=stands, spent=belief.visits.spent | spent)
    return replace(belief, coverage=tuple(coverage), visits=visits)


def _is_stuck(stands: Sequence[Stand]) -> bool:
    """Whether going to another side keeps ending at the pose that the robot had."""
    last = stands[-1].point
    moves = {stand.moves for stand in stands if last and stand.point and dist(last, stand.point) < AVOIDED}
    return len(moves) >= STUCK


def _sites(belief: Belief, slots: Ints) -> dict[Site, Ints]:
    """The sites that have any of some flat slots, each with all its slots."""
    if not len(slots):
        return {}
    scene = belief.alternatives.scene
    views = scene.derived(belief.task.sensor.views)
    return {Site.of(scene, views, site): views.slots_of(site) for site in np.unique(views.sites_of(slots)).tolist()}


def _weights(belief: Belief, sites: dict[Site, Ints], stand: Stand) -> Floats:
    scene = belief.alternatives.scene
    weights = np.ones((len(scene.tree), 2))
    for site, slots in sites.items():
        if earlier := belief.visits.stands.get(site):
            weights.flat[slots] = weight(stand, earlier, position(scene, site.place))
    return weights
