"""The other places where a thing may be, when the import had to guess its holder."""

import math
from heapq import nlargest

import shapely

from ..scene.schema import MAX_CANDIDATES
from .source import Entity, SourceScene

# Weights of the candidates, where the likeliest has 1. They are set by judgement, and not fitted.
RIVAL = 0.2  # a holder with a larger box than the chosen one
NO_HOLDER = 0.1  # the room itself, when a box holds that position
NEIGHBOURS = 4  # pieces of furniture that are offered for a thing that nothing holds
NEAR = 1.5  # metres from such a piece's centre, at most
FLOOR_CAPACITY = 3  # on the vocabulary's scale, where a table has 8
MIN_CAPACITY = 1  # leaves out a socket or a mirror


def shares(weights: dict[Entity, float]) -> dict[Entity, float]:
    total = sum(weights.values())
    return {candidate: weight / total for candidate, weight in weights.items()}


class Furniture:
    """The pieces of one room that can hold a thing."""

    def __init__(self, room: Entity, things: list[Entity]) -> None:
        self._room = room
        pieces = [thing for thing in things if thing.is_furniture and not thing.is_sealed]
        pieces = [piece for piece in pieces if piece.capacity >= MIN_CAPACITY]
        self._roomiest = nlargest(NEIGHBOURS, pieces, key=lambda piece: piece.capacity)
        self._located = [piece for piece in pieces if piece.position]
        self._tree = shapely.STRtree([shapely.Point(piece.position[:2]) for piece in pieces if piece.position])

    def chances(self, thing: Entity) -> dict[Entity, float]:
        """Where a thing is that the source puts in this room, without saying that it is on the floor."""
        weights = {piece: piece.capacity for piece in self._roomiest}
        if thing.position and self._located:
            point = shapely.Point(thing.position[:2])
            near = self._tree.query(point, "dwithin", NEAR)
            weights = {
                self._located[i]: self._located[i].capacity * math.exp(-point.distance(self._tree.geometries[i]))
                for i in sorted(near)
            }
        likeliest = nlargest(NEIGHBOURS, weights, key=weights.__getitem__)
        return shares({self._room: FLOOR_CAPACITY} | {piece: weights[piece] for piece in likeliest})


def within_limit(
    candidates: dict[Entity, dict[Entity, float]], source: SourceScene
) -> dict[Entity, dict[Entity, float]]:
    """As many candidates as a home may have. Every thing gets its likeliest before any gets a second."""
    ranked = []
    for thing, chances in candidates.items():
        doubt = sum(chances.values())
        for rank, place in enumerate(sorted(chances, key=chances.__getitem__, reverse=True)):
            ranked.append((rank, -doubt, thing, place))
    ranked.sort(key=lambda entry: entry[:2])

    kept: dict[Entity, dict[Entity, float]] = {}
    for _, _, thing, place in ranked[:MAX_CANDIDATES]:
        kept.setdefault(thing, {})[place] = candidates[thing][place]
    for thing, chances in candidates.items():
        if len(kept.get(thing, ())) < len(chances):
            message = (
                f"Have candidate places past a home's limit of {MAX_CANDIDATES}, so they seem surer than they are."
            )
            source.doubtful(message, thing.id)

    for thing, chances in kept.items():
        listed = max(1 - sum(candidates[thing].values()), 0)
        total = listed + sum(chances.values())
        # Rounded down, so that the sum never passes 1.
        kept[thing] = {place: math.floor(chance / total * 1e4 + 1e-6) / 1e4 for place, chance in chances.items()}
    return kept
