"""What each strategy chooses, on homes whose right answer is plain."""

import math

import numpy as np
import pytest

import scenegraph_search as sgs

PERFECT = sgs.Robot(hit_rate=1)


def looks(search):
    places = []
    while not search.done:
        action = search.next_action()
        if action.action == "look":
            places.append(action.place)
        search.report(action)
    return places


def test_likeliest_follows_the_planners_belief_wherever_that_leads():
    home = sgs.Apartment()
    home.add("hall")
    for name, x in ("near", 1), ("middle", 2), ("far", 60):
        home.add(name, "hall", type="table", position=(x, 0))
    prior = {"hall/far": 0.4, "hall/near": 0.35, "hall/middle": 0.25}
    orders = {
        strategy: looks(sgs.Search(home, "mug", strategy=strategy, prior=prior, robot=PERFECT, start="near"))
        for strategy in ("likeliest", "planner")
    }
    assert orders["likeliest"][:3] == ["hall/far", "hall/near", "hall/middle"]
    assert orders["planner"][:3] == ["hall/near", "hall/middle", "hall/far"]


def test_the_planner_opens_first_where_one_look_then_shows_the_top_too():
    home = sgs.loads("rooms: {hall: {in: {dresser: {closed: true}}}}")

    class Chances:
        name = "chances"

        def __init__(self, on_top):
            self.on_top = on_top

        def log_potential(self, scene, target):
            chances = np.full((len(scene.tree), 2), 1e-9)
            chances[scene.tree.index["hall/dresser"]] = 1 - self.on_top, self.on_top
            return np.log(chances)

    def actions(on_top):
        weights = sgs.Weights(knowledge=0, context=0)
        plan = sgs.plan(home, "passport", robot=PERFECT, start="dresser", weights=weights, factors=[Chances(on_top)])
        return [step.action for step in plan.steps if step.place == "hall/dresser"]

    # A look at the top first takes 3 + 11 (1 - p) seconds, and opening first 11. They are equal at p = 3/11.
    assert actions(on_top=0.26) == ["open", "look"]
    assert actions(on_top=0.29) == ["look", "open", "look"]


@pytest.mark.parametrize("strategy", ["planner", "ratio", "likeliest"])
def test_repeats_go_only_where_they_lower_the_whole_chance_of_a_miss(strategy):
    home = sgs.loads("rooms: {hall: {in: [table, shelf, sofa]}}")
    prior = {"table": 0.9998, "shelf": 0.0001, "sofa": 0.0001}
    search = sgs.Search(home, "passport", strategy=strategy, prior=prior)
    places = looks(search)
    assert places[:2] == ["hall/table"] * 2  # which leave 1%
    assert len(places) == len(set(places)) + 1
    assert search.outcome == "probably absent"


def test_a_plan_is_cut_short_at_its_time_limit():
    plan = sgs.plan(sgs.load("studio"), "passport", time_limit=-1)
    assert plan.is_cut_short
    assert [step.action for step in plan.steps].count("look") == 1


def test_plans_and_simulations_drive_from_a_start_pose():
    hall = "outline: [[0, 0], [20, 0], [20, 4], [0, 4]], in: {table: {position: [2, 2], on: [mug]}}"
    home = sgs.loads("rooms: {hall: {" + hall + "}}")
    options = {"start": (19, 2, 0), "robot": PERFECT, "prior": {"table": 1}, "strategy": "likeliest"}
    episode = sgs.simulate(home, "mug", **options)
    metres = math.dist((19, 2), episode.trace[0].action.goal[:2])
    assert episode.metres == pytest.approx(metres)
    assert sgs.plan(home, ["pen", "key"], **options).steps[0].seconds == pytest.approx(metres / PERFECT.speed)
