"""Hints, several objects, and doubtful edges."""

import numpy as np
import pytest
from oracles import enumerate_joint, loopy_case

import scenegraph_search as sgs
from scenegraph_search.errors import ImpossibleEvidenceError
from scenegraph_search.inference import Agreement, FactorGraph, Tables, propagate
from scenegraph_search.reasoning.joint import Joint
from scenegraph_search.simulation.episodes import begin

HOUSE = sgs.load("family-house")


def test_a_hint_moves_its_confidence_of_the_belief():
    plain, hinted = (sgs.where(HOUSE, "phone", hints=hints) for hints in ([], ["in the kitchen, 70%"]))
    assert hinted.rooms["kitchen"] == pytest.approx(0.7 * 0.95 + 0.3 * plain.rooms["kitchen"])
    denied = sgs.where(HOUSE, "phone", hints=[sgs.Hint("not in", "main bedroom", 0.9)])
    assert denied.rooms["main bedroom"] == pytest.approx(0.1 * plain.rooms["main bedroom"])


@pytest.mark.parametrize(
    ("hint", "places"),
    [
        ("on a bed", {"main bedroom/bed", "child's room/bed"}),
        ("in kitchen/drawer_2", {"kitchen/drawer_2"}),
        ("near the sofa", {"living room/sofa", "living room/coffee table"}),
        ("with the remote control", {"living room/coffee table"}),
        ("right of the keyboard", {"study/desk"}),
        ("left of main bedroom/bed", {"main bedroom/nightstand_1"}),
        ("right of main bedroom/bed", {"main bedroom/nightstand_2"}),
        ("in front of the sofa", {"living room/coffee table"}),
    ],
)
def test_kinds_of_hint(hint, places):
    assert sgs.where(HOUSE, "phone", hints=[hint]).places[0].place in places


def test_a_hint_that_cannot_be_used_says_so():
    assert "not used" in sgs.where(HOUSE, "phone", hints=["in the garage"]).understood
    with pytest.raises(sgs.Error, match="Did you mean 'kitchen'"):
        sgs.where(HOUSE, "phone", hints=["in kitchn"])
    with pytest.raises(sgs.Error, match="should start with"):
        sgs.where(HOUSE, "phone", hints=["under the sofa"])


def test_a_wrong_hint_slows_a_search_and_no_more():
    home, robot = sgs.load("studio"), sgs.Robot(hit_rate=1)
    plain, misled = (sgs.simulate(home, "milk", robot=robot, hints=hints) for hints in ([], ["in bathroom, 100%"]))
    assert misled.success and misled.seconds > plain.seconds


@pytest.mark.parametrize("maximise", [False, True])
def test_agreement_equals_its_table(maximise):
    rng = np.random.default_rng(0)
    bonus, unary = rng.random((2, 4)) * 5, rng.normal(size=12)
    closed = FactorGraph([4] * 3, [Agreement(np.array([[0, 1], [1, 2]]), bonus)])
    full = FactorGraph([4] * 3, Tables.group([([k, k + 1], 1 + np.diag(bonus[k])) for k in range(2)]))
    np.testing.assert_allclose(
        *(propagate(graph, unary, maximise=maximise).logs for graph in (closed, full)), atol=1e-12
    )


def test_loopy_answers_are_near_enumeration():
    rng, errors = np.random.default_rng(0), []
    for _ in range(8):
        home, targets, searched = loopy_case(rng)
        answers = sgs.where_all(home, targets, searched)
        assert all(answer.converged for answer in answers)
        errors += [
            np.abs(a.chances - exact).max() for a, exact in zip(answers, enumerate_joint(home, targets, searched))
        ]
    assert np.mean(errors) < 0.02


def test_finding_one_object_moves_its_companion():
    home = sgs.load("studio")
    home.remove("laptop")

    def charger_on_sofa(**options):
        answer = sgs.where_all(home, ["laptop", "laptop charger"], **options)[1]
        return sum(p.probability for p in answer.places if p.place == "living room/sofa")

    assert (
        charger_on_sofa(found={"laptop": "sofa"})
        > 2 * charger_on_sofa()
        > 2 * charger_on_sofa(searched={"laptop": ["sofa"]})
    )
    with pytest.raises(ImpossibleEvidenceError, match="laptop"):
        charger_on_sofa(found={"laptop": "sofa"}, searched=["sofa"])


def test_no_convergence_is_never_silent(monkeypatch):
    solve = Joint.solve
    monkeypatch.setattr(Joint, "solve", lambda self: solve(self, max_iterations=1))
    with pytest.warns(UserWarning, match="did not converge"):
        answer = sgs.where_all(sgs.load("studio"), ["fork", "knife", "teaspoon"])[0]
    assert not answer.to_dict()["converged"] and "did not converge" in answer.understood


DOUBTFUL = """rooms:
  hall: {in: {table: {on: {box: {in: [key], elsewhere: {den/shelf: 0.3}}}}}}
  den: [shelf]"""


def test_a_doubtful_box_takes_its_contents_along():
    home = sgs.loads(DOUBTFUL)
    answer = sgs.where(home, "key")
    assert answer.places[0].place == "hall/table/box" and answer.rooms["den"] == pytest.approx(0.3, abs=0.002)
    assert sgs.where(home, "key", ["hall"]).rooms["den"] > 0.99
    search = sgs.Search(home, "key", robot=sgs.Robot(hit_rate=1))
    looks = []
    while len(looks) < 2:
        search.report(action := search.next_action())
        looks += [action.place] * (action.action == "look")
    assert looks == ["hall/table", "den/shelf"]


def test_any_of_ends_at_the_first():
    episode = sgs.simulate(sgs.load("studio"), sgs.Target.any_of("wine", "milk"))
    assert episode.success and episode.found_at == "kitchen/fridge"


def test_a_collection_finds_all_that_is_there():
    targets = ["milk", "soap", "laptop", "passport"]
    search, world = begin(sgs.load("studio"), sgs.Target.any_of(*targets), robot=sgs.Robot(hit_rate=1))
    collection = sgs.Collection(search.home, targets, robot=world.robot)
    while not collection.done:
        action, seen, *_ = world.perform(collection.next_action())
        collection.report(action, seen)
        collection.report(action, seen)
    assert collection.found_at == {"milk": "kitchen/fridge", "soap": "bathroom/sink", "laptop": "living room/desk"}
    assert collection.outcomes["passport"] == "probably absent" and collection.seconds == pytest.approx(world.seconds)


def test_one_plan_covers_a_list():
    home = sgs.load("studio")
    both = sgs.plan(home, ["milk", "soap"], robot=sgs.Robot(hit_rate=1))
    assert {step.place for step in both.steps[:5]} == {"kitchen/fridge", "bathroom/sink"}
    assert both.found[3] < 0.01 < 0.99 < both.found[4]
