"""The factor graph of one target in one home: a variable for each node, and a named factor for each prior."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from math import inf, isfinite, log
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, suggest
from ..inference import DISJOINT, FactorGraph, Families, Hierarchy, export, propagate
from ..inference.semiring import ZERO, Floats
from ..knowledge import Knowledge, vocabulary
from ..scene import Apartment
from . import context, domain, physics
from .places import Places
from .target import Target

ABSENT = 0.05  # the chance, before any search, that the target is not in the home
STILL_THERE = 0.999  # the chance that a listed target is where the file says
MAX_COOCCURRENCE = 0.99  # leaves `disjoint` possible
MAX_WEIGHT = 100


@dataclass(frozen=True)
class Weights:
    """The weight of each prior's energy: 0 switches it off, and an infinite one is a hard constraint.

    With `pairwise`, domain knowledge is the paper's: each node has in/on/disjoint odds from its type alone, and
    they multiply along a path. Otherwise each place has one weight, from its furniture and its room together.
    """

    knowledge: float = 1
    context: float = 1
    physical: float = 1
    history: float = 1
    exclusion: float = inf
    transitivity: float = inf
    pairwise: bool = False

    def __post_init__(self) -> None:
        if not all(0 <= w <= MAX_WEIGHT for w in astuple(self)[:4]) or not self.exclusion >= 0 <= self.transitivity:
            raise Error(f"A weight is from 0 to {MAX_WEIGHT}; exclusion and transitivity may be larger, or inf.")

    @staticmethod
    def of(weights: "Weights | str") -> "Weights":
        if isinstance(weights, str) and weights not in PRESETS:
            raise Error(f"There is no preset {weights!r}.{suggest(weights, PRESETS)}")
        return PRESETS[weights] if isinstance(weights, str) else weights


PAPER = Weights(knowledge=3, context=0, physical=3, history=1, exclusion=25, transitivity=25, pairwise=True)
PRESETS = {"default": Weights(), "paper": PAPER, "greedy": replace(PAPER, exclusion=0, transitivity=0)}


class Evidence(Protocol):
    """One more factor on where the target is, such as a hint or a household's memory."""

    @property
    def name(self) -> str: ...

    def log_factor(self, model: "Model", prior: Floats) -> Floats:
        """(nodes, 2) log factors, given each slot's probability by the factors before this one."""


class Model:
    """`factors` are weighted logs over slots, (nodes, 2), in the order in which they apply.

    Search history is not among them but passed to `infer`, as it changes at every step.
    """

    def __init__(
        self,
        home: Apartment,
        target: str | Target,
        knowledge: Knowledge,
        weights: Weights = PRESETS["default"],
        evidence: Sequence[Evidence] = (),
    ) -> None:
        if not home.nodes:
            raise Error("The apartment has no rooms.")
        self.home, self.target, self.knowledge, self.weights = home, Target.of(target), knowledge, weights
        self.tree, self.places = home.tree, Places.of(home)
        self.hierarchy = home.cached("hierarchy", lambda: Hierarchy(self.tree.parent, self.tree.edge))
        self.states = home.cached("states", lambda: np.full(len(self.tree), 3))
        self.names = home.cached("variables", lambda: ["/", *self.tree.paths[1:]])
        self.listed = [i for i, node in enumerate(self.tree.nodes) if self.target.matches(node)]
        self.meaning = knowledge.understand(self.target.word)
        if self.meaning.how == "unknown" and self.listed:  # the file says what "old pine thing" is
            self.meaning = knowledge.understand(self.tree.nodes[self.listed[0]].type)._replace(word=self.target.word)
        self.evidence = evidence
        self.notes: list[str] = []  # what an answer should tell the user
        self.reasons: dict[tuple[int, int], str] = {}  # kept for `reasons.reason`
        self._profile = domain.profile(knowledge, self.meaning, self.places, home.tidy)
        self.advised = self._profile.advised
        with np.errstate(divide="ignore"):
            self.factors = self._any_of() if self.target.others else self._priors()
            for more in [*[_Listed()] * bool(self.listed), *evidence]:  # the newer word comes later
                self.factors[more.name] = self.factors.get(more.name, 0) + more.log_factor(self, self._so_far())

    @staticmethod
    def of(
        home: Apartment, target: str | Target, knowledge: Knowledge, weights: Weights, evidence: Sequence[Evidence] = ()
    ) -> "Model":
        """The model, kept with the home for the next question unless it rests on evidence that may change."""
        if evidence:
            return Model(home, target, knowledge, weights, evidence)
        key = Target.of(target), knowledge, weights
        return home.cached(key, lambda: Model(home, target, knowledge, weights))

    def history(self, searched: Iterable[str], miss_rate: float = 0) -> Floats:
        """The log chance that searches of these places missed a target in each slot. A repeat counts once."""
        if not 0 <= miss_rate <= 1:
            raise Error(f"A miss rate is from 0 to 1, not {miss_rate}.")
        seen = self.tree.covered(self.tree.index[self.home.resolve(place)] for place in as_list(searched))
        return np.where(seen, log(miss_rate) if miss_rate else ZERO, 0.0)

    def potentials(self, history: Floats | None, only: Collection[str] | None = None) -> tuple[Floats | None, Floats]:
        """Log unaries (nodes, 3), and the families' direct weights (nodes, 2), from all factors or `only` some."""
        unary, direct = self._potentials if only is None else self._combine(only)
        if history is not None and self.weights.history:
            direct = direct + self.weights.history * history
        return unary, direct

    def graph(
        self, history: Floats | None = None, only: Collection[str] | None = None
    ) -> tuple[FactorGraph, Floats | None]:
        """The factor graph and its log unaries, as `propagate` takes them."""
        unary, direct = self.potentials(history, only)
        if self.weights.exclusion or self.weights.transitivity:
            families = Families(self.hierarchy, direct, self.weights.exclusion, self.weights.transitivity)
            return FactorGraph(self.states, [families], self.names), unary
        # No edges are left, so each node stands alone with its own history.
        alone = np.zeros((len(direct), 3)) if unary is None else unary.copy()
        alone[1:, :DISJOINT] += direct[1:]
        alone[0] = log(1 - ABSENT), ZERO, log(ABSENT)
        return FactorGraph(self.states, [], self.names), alone

    def to_pgmpy(self, history: Floats | None = None) -> Any:
        """The model as a `pgmpy.models.FactorGraph` whose variables are paths, with states in, on and disjoint."""
        graph, unary = self.graph(history)
        return export.to_pgmpy(graph, np.zeros(3 * len(self.tree)) if unary is None else unary.ravel())

    def infer(
        self, history: Floats | None = None, maximise: bool = False, only: Collection[str] | None = None
    ) -> tuple[Floats, Floats]:
        """Log beliefs: of being directly in and on each node (nodes, 2), and of each node's relation (nodes, 3)."""
        beliefs = propagate(*self.graph(history, only), maximise=maximise)
        relations = beliefs.logs.reshape(-1, 3)
        if beliefs.log_direct:
            return beliefs.log_direct[0][..., 0], relations
        return np.concatenate([[[ZERO, ZERO]], relations[1:, :DISJOINT]]), relations

    @cached_property
    def possible(self) -> NDArray[np.bool_]:
        """(nodes, 2): the slots that physical constraints leave."""
        possible = self.factors.get("physical", np.zeros((len(self.tree), 2))) > ZERO
        possible[0] = False
        return possible

    @cached_property
    def floors(self) -> Floats:
        """(nodes, 2) log factors that give a furnished room's own place the odds of a floor, under pairwise weights.

        The paper's robot sees a whole room at once, so "just in the kitchen" is worth a look. For a robot that would
        see only the floor, that reading would make the paper's strategies tour every floor first.
        """
        tree, weights, logs = self.tree, self.weights, np.zeros((len(self.tree), 2))
        if weights.pairwise and weights.knowledge:
            furnished = (tree.depth == 1) & (tree.end > np.arange(len(tree)) + 1)
            odds = weights.knowledge * _log_odds(self._profile.cooccurrences(self.places, floors=True))
            alone = not (weights.exclusion or weights.transitivity)
            logs[furnished] = (odds - alone * self.factors["knowledge"])[furnished]
        return logs

    @cached_property
    def _potentials(self) -> tuple[Floats | None, Floats]:
        return self._combine(self.factors)

    def _priors(self) -> dict[str, Floats]:
        tree, places, weights, profile = self.tree, self.places, self.weights, self._profile
        kind = vocabulary().kind(self.meaning.type)
        size = self.target.size or (kind.size if kind else None)
        fit = physics.log_fit(size, bool(self.target.size), places, tree)
        for i in self.listed:  # it does fit where it is
            while i := int(tree.parent[child := i]):
                fit[i, tree.edge[child]] = 0
        if weights.pairwise:
            known = _log_odds(profile.cooccurrences(places))
        else:
            chances = profile.chances(places)
            known = np.log(np.where(places.holds, chances, chances[places.holds].min()))
        lift = context.log_lift(self.meaning, places, tree, profile.literal) if weights.context else known
        priors = {
            "physical": (weights.physical, fit),
            "knowledge": (weights.knowledge, known),
            "context": (weights.context, lift),
        }
        return {name: weight * logs for name, (weight, logs) in priors.items() if weight}

    def _any_of(self) -> dict[str, Floats]:
        """Each of several targets is taken to be as likely as the others to be the one that is found."""
        members = [Model.of(self.home, t, self.knowledge, self.weights) for t in self.target.members]
        self.notes += [self.knowledge.describe(member.meaning) for member in members[1:]]
        self.advised = any(member.advised for member in members)
        priors = [name for name in members[0].factors if name != _Listed.name]
        if self.weights.pairwise:
            return {name: np.max([member.factors[name] for member in members], axis=0) for name in priors}
        mixed = np.logaddexp.reduce([member.infer(only=priors)[0] for member in members])
        return {"physical": np.where(mixed > ZERO, 0, ZERO), "knowledge": np.where(mixed > ZERO, mixed, 0)}

    def _so_far(self) -> Floats:
        chances: Floats = np.exp(self.infer(only=self.factors)[0])
        return chances / float(chances.sum() or 1)

    def _combine(self, names: Collection[str]) -> tuple[Floats | None, Floats]:
        on_path = ("physical", "knowledge") if self.weights.pairwise else ()
        direct, unary = np.zeros((len(self.tree), 2)), np.zeros((len(self.tree), 3))
        for name in names:
            (unary[:, :DISJOINT] if name in on_path else direct)[:] += self.factors[name]
        direct[0] = ZERO  # it is in some room, or absent
        absent = ABSENT * (1 - STILL_THERE) if _Listed.name in names and not on_path else ABSENT
        odds = log((1 - absent) / absent)
        if on_path:
            unary[0] = 0, ZERO, -odds
            return unary, direct
        total = float(np.logaddexp.reduce(direct, axis=None))
        return None, direct + odds - total if isfinite(total) else direct


def _log_odds(cooccurrences: Floats) -> Floats:
    """Of in and on against disjoint, which has the remainder."""
    chances = np.minimum(cooccurrences, MAX_COOCCURRENCE)
    return np.asarray(np.log(chances / np.maximum(1 - chances.sum(axis=1, keepdims=True), 1 - MAX_COOCCURRENCE)))


def as_list(places: Iterable[str]) -> list[str]:
    """One place may be given by itself, and must not be read letter by letter."""
    return [places] if isinstance(places, str) else list(places)


class _Listed:
    """The scene graph itself says where the target is."""

    name = "listed"

    def log_factor(self, model: Model, prior: Floats) -> Floats:
        tree, listed = model.tree, np.zeros(prior.shape, dtype=bool)
        listed[tree.parent[model.listed], tree.edge[model.listed]] = True
        odds = STILL_THERE / (1 - STILL_THERE) * (prior[~listed].sum() or 1) / listed.sum()
        return np.where(listed, np.log(odds / np.maximum(prior, 1e-300)), 0)
