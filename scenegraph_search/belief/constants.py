"""The numbers on which a belief rests, each with its unit and its origin.

"Chosen" means by trials in the MuJoCo houses, with a simulated detector. "Guessed" means by common sense alone.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scores:
    """What detections are worth."""

    sharpness: float = 2.25  # the power of a high score's odds: 0.9 stands for 140 to 1, not 9; chosen
    surest: float = 0.999  # no score, hit rate or lack of false alarms counts for more; guessed
    correlation: float = 0.5  # of one thing's scores from different sides; chosen
    again: float = 0.5  # how often a look-alike fools a detector from another side, over the hit rate; chosen
    labelled: float = 0.9  # how often a doubtful thing that is detected again gets the same label; guessed
    alarms: float = 0.15  # scored false detections in a look at a square metre, if the profile says fewer; chosen
    least_area: float = 0.2  # square metres between which those grow; guessed
    most_area: float = 8.0
    contradicted: float = 10.0  # the odds, at most, that another label on its spot gives against a thing; guessed
    mistaken: float = 0.35  # the score, at most, of a label that the target is sometimes given; guessed
    confirmed: float = 99.0  # the odds from which scored detections need no second opinion; chosen
    overwhelming: float = 1e5  # the same without scores; guessed
    mapped: float = 0.5  # the score from which a thing that is not sought goes on the map; guessed


@dataclass(frozen=True)
class Association:
    """When two detections are of one thing."""

    same_thing: float = 0.25  # metres between two sides' positions of it; chosen
    same_level: float = 0.35  # metres between their heights; chosen
    depth_error: float = 2.0  # how many times farther apart they may be along the line of sight; chosen
    very_spot: float = 0.06  # metres within which two labels are rivals, and not neighbours; chosen
    rejected_spot: float = 0.5  # metres within which a label is of the thing that was rejected; guessed
    least_body: float = 0.06  # metres from a thing's position to its outside; guessed
    most_body: float = 0.4
    in_detail: float = 3.5  # metres within which a depth image shows the clutter around a thing; guessed


@dataclass(frozen=True)
class Existence:
    """When a thing leaves the map. All is guessed."""

    gives_way: float = 1 / 3  # the chance of its still being there, below which it does
    fair_look: float = 0.5  # the likelihood of the looks since its sighting, below which it has been missed
    fails_anyway: float = 0.2  # how often going to a thing or opening a door fails although that is there
    second_object: float = 0.01  # the chance of a second one, for a type of which a home usually has one
    second_piece: float = 0.1  # the same for furniture that gets moved, such as a bag or a chair


@dataclass(frozen=True)
class Lasting:
    """How long what an action has shown holds for later tasks. All is guessed."""

    open: float = 3600.0  # seconds for which a door stays open
    blocked: float = 300.0  # seconds for which a failed action or goal is left for last


@dataclass(frozen=True)
class Limits:
    """What a belief keeps, so that its size follows the home and not the number of tasks."""

    looks: int = 12  # at each slot, from earlier tasks
    sides: int = 12  # of each track
    frames: int = 32  # from each of those, whose mean more would not change
    tracks: int = 1_000  # that are not on the map
    tasks: int = 1_000  # whose rows in a memory are known as the robot's own
    scopes: int = 200  # sets of targets for which looks have been made
    gone: int = 1_000  # paths that have left the map, and that a report may still name
    failures: int = 8  # of one action at one place
    logged: int = 400  # sightings of each object, as many as a memory reads
    objects: int = 1_000  # that have a log
    carried: int = 1_000


SCORES = Scores()
ASSOCIATION = Association()
EXISTENCE = Existence()
LASTING = Lasting()
LIMITS = Limits()
