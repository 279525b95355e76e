"""Which suspects are believed, and which is worth a look from another side."""

from math import exp

from ..reasoning import Target
from ..scene.layout import Layout
from ..sensors import Action
from ..sensors.sides import points_of
from .aiming import Wish, aimed, has_another_side
from .belief import Belief
from .routes import route_to
from .suspects import CONFIRMED, Suspect, of_target

BELIEVED = CONFIRMED / (1 + CONFIRMED)
LIKELY = 10.0  # the odds, by its detections and by all else, of a suspect that is offered once no side is left
OVERWHELMING = 1e5  # the odds of detections that are believed even where the target should not be
WORTH_A_LOOK = 0.1  # the chance from which a suspect is checked at once,
WORTH_A_LAST_LOOK = 0.02  # and before the search gives up
CANDIDATE = 0.25  # the chance from which one that cannot be settled is offered, in place of giving up
FEW_SIDES = 3  # after this many, only a suspect that has gained is checked at once
GAINED = 3.0
MAX_CHECKS = 12


def chance_of(belief: Belief, suspect: Suspect) -> float:
    """That a suspect is the target, with all else that is known of where that is."""
    number = belief.task.targets.index(suspect.target)
    slots = belief.slots_of(suspect)
    chances = belief.answers[number].located.ravel()[slots]
    logs = belief.log_likelihoods[number].ravel()[slots]
    return sum(float(chance) * exp(suspect.log_ratio - log) for chance, log in zip(chances, logs))


def is_confirmed(belief: Belief, suspect: Suspect) -> bool:
    """The detections alone must favour it by 99 to 1, so a false alarm where the target is expected ends nothing.

    A score speaks of the thing itself. Without one, the suspect must also be the likely place of the target.
    """
    if suspect.odds < CONFIRMED:
        return False
    return suspect.is_scored or suspect.odds >= OVERWHELMING or chance_of(belief, suspect) >= BELIEVED


def check(belief: Belief, layout: Layout, given_up: set[Target]) -> list[Action]:
    """The way to a look at the likeliest suspect that is worth one. There may be none."""
    chances = {k: chance_of(belief, each) for k, each in enumerate(belief.suspects) if each.target not in belief.found}
    for number in sorted(chances, key=chances.__getitem__, reverse=True):
        suspect = belief.suspects[number]
        if suspect.checks >= MAX_CHECKS or not _is_worth_a_look(suspect, chances[number], suspect.target in given_up):
            continue
        wish = _wish(belief, suspect)
        is_blocked = any(belief.failures.get((kind, place)) for kind, place in wish.needs)
        if is_blocked or layout.distances([belief.at], [suspect.place])[0, 0] == float("inf"):
            continue
        if has_another_side(belief, wish):
            hit_rate = belief.task.errors[suspect.target].hit_rate
            name = suspect.sighting.name if suspect.sighting else suspect.target.word
            why = f"the {name} that was detected there may be a false alarm, so look from another side"
            look = aimed(belief, wish, Action("look", wish.place, chance=hit_rate * chances[number], reason=why))
            return route_to(look, belief, layout, is_repeat=True)
    return []


def candidate(belief: Belief, target: Target, is_last: bool) -> Suspect | None:
    """The suspect to offer when none can be checked further. It must be likely, unless the search would give up."""
    suspects = of_target(belief.suspects, target)
    chances = [chance_of(belief, suspect) for suspect in suspects]
    if sum(chances) < CANDIDATE:
        return None
    best = suspects[chances.index(max(chances))]
    is_likely = best.is_scored and best.odds >= LIKELY and max(chances) >= LIKELY / (1 + LIKELY)
    return best if is_last or is_likely else None


def _is_worth_a_look(suspect: Suspect, chance: float, is_last: bool) -> bool:
    if is_last:
        return chance >= WORTH_A_LAST_LOOK
    if len(suspect.sides) == 1 and suspect.odds >= WORTH_A_LOOK and not suspect.checks:
        return True
    return chance >= WORTH_A_LOOK and (suspect.checks + 1 < FEW_SIDES or suspect.odds >= GAINED)


def _wish(belief: Belief, suspect: Suspect) -> Wish:
    site = belief.site_of(suspect)
    earlier = points_of([*(side.stand for side in suspect.sides), *suspect.visits])
    return Wish(site.place, site.is_inside, earlier, suspect.position)
