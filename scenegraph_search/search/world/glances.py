"""Looks that covered whole sites: which are kept, and how likely they were to miss a thing."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...scene import IN, ON, Scene
from ...scene.positions import position
from ...scene.schema import Point
from ...scene.tree import Floats, Ints
from ...sensors import Action, Detector, Look, Report, Sensor
from ...sensors.sides import ANOTHER_SIDE, Stand, novelty, weight
from ..belief import Belief
from ..task import Task
from ..updating import Step, look_at
from ..visits import Site
from .experience import Glance
from .fading import Fading, missed_by_now

MAX_GLANCES = 8  # of one site


def with_glance(earlier: Sequence[Glance], latest: Glance, centre: Point | None) -> tuple[Glance, ...]:
    """Past the limit, the oldest look that a later one repeats makes way, or else the oldest."""
    glances = [*earlier, latest]
    if len(glances) > MAX_GLANCES:
        repeated = (
            number
            for number, glance in enumerate(glances)
            if any(novelty(glance.stand, later.stand, centre) < ANOTHER_SIDE for later in glances[number + 1 :])
        )
        del glances[next(repeated, 0)]
    return tuple(glances)


def look_of(before: Belief, step: Step, after: Belief) -> Look:
    """A report that led from one belief to the next, as the sensor has it."""
    return look_at(after, step, place=before.scene.resolve(step.report.action.place))


def glanced(before: Belief, step: Step, after: Belief) -> dict[Site, Stand]:
    """The sites that a report has covered whole. A look into a bowl says nothing of the rest of its table."""
    stands = {site: own[-1] for site, own in after.visits.stands.items() if own is not before.visits.stands.get(site)}
    if not stands:
        return {}
    look = look_of(before, step, after)
    sensor = after.task.sensor
    covered = sensor.covered(look)
    return {site: stand for site, stand in stands.items() if np.isin(slots_of(look.scene, sensor, site), covered).all()}


def slots_of(scene: Scene, sensor: Sensor, site: Site) -> Ints:
    """The flat slots of a site; none if the map no longer has it."""
    if site.place in scene.nodes:
        slot = 2 * scene.tree.index[site.place] + (IN if site.is_inside else ON)
        if site_of(scene, sensor, slot) == site:
            views = scene.derived(sensor.views)
            return views.slots_of(int(views.sites_of(np.array([slot]))[0]))
    return np.zeros(0, dtype=np.intp)


def site_of(scene: Scene, sensor: Sensor, slot: int) -> Site:
    views = scene.derived(sensor.views)
    (site,) = views.sites_of(np.array([slot]))
    return Site.of(scene, views, site)


def one_miss(scene: Scene, task: Task, detector: Detector, site: Site, slots: Ints) -> Floats:
    """The likelihood of one look at a site that misses a thing in each of its slots, as the sensor has it."""
    look = Look(
        report=Report(Action("look", site.place)),
        scene=scene,
        place=site.place,
        nodes=np.array([scene.tree.index[site.place]]),
        is_open=np.ones(len(scene.tree), dtype=bool),
        came_from=site.place,
        robot=task.robot,
        detector=detector,
        is_first=True,
    )
    return np.asarray(np.exp(task.sensor.likelihood(look).flat[slots]))


def all_missed(scene: Scene, site: Site, glances: Sequence[Glance], miss: Floats, fading: Fading | None) -> Floats:
    """The likelihood of some looks for a thing that is there now or, without `fading`, has been there all along."""
    worths = _worths(tuple(glance.stand for glance in glances), position(scene, site.place))
    stays = fading.stays([glance.time for glance in glances]) if fading else np.ones(len(glances))
    return missed_by_now(stays, miss[:, None] ** np.array(worths))


@lru_cache(maxsize=4096)
def _worths(stands: tuple[Stand, ...], centre: Point | None) -> tuple[float, ...]:
    """How many independent looks those from each one on are worth, and last 0."""
    return tuple(
        sum(weight(stands[number], stands[first:number], centre) for number in range(first, len(stands)))
        for first in range(len(stands) + 1)
    )
