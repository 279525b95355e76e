"""A search for what a person asked for: finds, candidates, and going on after a wrong one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scenegraph_search as sgs

HOME = sgs.loads("""
rooms:
  kitchen: [counter, table, shelf]
  study: [desk, bookcase]
  bedroom: [bed, nightstand]
""")
PLACES = [path for path in HOME.nodes if "/" in path]


def run(search, there):
    while not search.done:
        action = search.next_action()
        search.report(action, seen=there.get(action.place, []) if action.action == "look" else [])
    return search


@pytest.mark.parametrize(
    ("request_", "label", "outcome"),
    [
        ("could you fetch the Doritos", "doritos", "found"),
        ("get me some fruit", "pear", "found"),
        ("jar of honey", "honey", "found"),
        ("my mobile", "cell phone", "found"),
        ("the green towel", "towel", "candidate"),
        ("mum's phone", "phone", "candidate"),
        ("a sprite", "7up", "probably absent"),
        ("my glasses", "glass", "probably absent"),
    ],
)
def test_a_label_ends_the_search_by_its_meaning(request_, label, outcome):
    search = run(sgs.Search(HOME, request_), {"study/desk": [label]})
    assert search.outcome == outcome
    assert search.found_at == (None if outcome == "probably absent" else "study/desk")


def test_a_rejected_candidate_is_passed_and_the_next_is_offered():
    there = {"kitchen/counter": ["mug"], "kitchen/table": ["mug"], "bedroom/bed": ["green mug"]}
    search = sgs.Search(HOME, "the green mug")
    offered = []
    while run(search, there).outcome == "candidate":
        offered.append(search.found_at)
        search.reject()
    assert sorted(offered) == ["kitchen/counter", "kitchen/table"]
    assert (search.outcome, search.found_at) == ("found", "bedroom/bed")


@given(st.lists(st.sampled_from(PLACES), min_size=1, max_size=5, unique=True), st.sampled_from([0, 0.1]), st.booleans())
def test_after_a_rejection_the_looks_count_as_misses(looked, false_alarm_rate, bare):
    """The oracle is a search that saw nothing at all."""
    robot = sgs.Robot(hit_rate=0.8, false_alarm_rate=false_alarm_rate)
    search, oracle = (sgs.Search(HOME, "wallet", robot=robot) for _ in range(2))
    for place in looked + looked[-1:] * 5:
        is_wrong = place == looked[-1]
        for each in search, oracle:
            each.report(sgs.Action("go", place, step=each.steps))
        action = sgs.Action("look", place, step=search.steps)
        search.report(action, found=is_wrong and bare, seen=["wallet"] if is_wrong and not bare else [])
        oracle.report(action)
        if search.found_at:
            break
    search.reject()
    assert search.found_at is None

    def likelihoods(each):
        """The wrong wallet is on the map now, and bears on the prior of the right one."""
        prior = sgs.where(each.home, sgs.Target("wallet", particular=True))
        before, after = ({place[:2]: place.probability for place in one.places} for one in (prior, each.belief))
        ratios = np.array([after[place, "on"] / before[place, "on"] for place in PLACES])
        return ratios / ratios.sum()

    assert likelihoods(search) == pytest.approx(likelihoods(oracle))


def test_a_later_report_settles_a_candidate():
    search = sgs.Search(HOME, "the green mug")
    action = sgs.Action("look", "study/desk", step=0)
    search.report(action, seen=["mug"])
    assert "study/desk/green mug" not in search.home.nodes
    search.report(action, found=True)
    assert search.outcome == "found"


def test_there_must_be_something_to_reject():
    with pytest.raises(sgs.Error, match="nothing to reject"):
        sgs.Search(HOME, "mug").reject()


def test_a_listed_thing_that_may_be_it_is_tried_first_and_then_no_more():
    home = HOME.copy()
    home.add("mug", "bed", "on")
    search = sgs.Search(home, "the green mug")
    assert search.belief.places[0].place == "bedroom/bed"
    run(search, {"bedroom/bed": ["mug"]}).reject()
    assert search.belief.rooms["bedroom"] < 0.3


def test_a_saved_search_keeps_its_sentence_and_rejections(tmp_path):
    search = sgs.Search(HOME, "bring the green mug from the study to me", hints=["hmm"], prior={"desk": 0.5})
    run(search, {"study/desk": ["mug"]}).reject()
    search.save(tmp_path / "s.json")
    resumed = sgs.Search.load(tmp_path / "s.json")
    assert (resumed.next_action(), resumed.understood) == (search.next_action(), search.understood)
    np.testing.assert_allclose(resumed.belief.chances, search.belief.chances)


def test_one_target_of_several_is_rejected():
    there = {"kitchen/counter": ["mug", "apple"], "study/desk": ["green mug"]}
    errand = sgs.Collection(HOME, ["the green mug", "an apple"], start="counter", hints=["on the counter, 99%"])
    assert run(errand, there).outcomes == {"the green mug": "candidate", "an apple": "found"}
    errand.reject("the green mug")
    assert run(errand, there).found_at == {"the green mug": "study/desk", "an apple": "kitchen/counter"}


def test_neither_a_candidate_nor_a_rejected_find_is_remembered_as_the_target(tmp_path):
    memory = sgs.Memory(tmp_path / "m.db")
    memory.record(run(sgs.Search(HOME, "the green mug"), {"study/desk": ["mug"]}))
    search = run(sgs.Search(HOME, "wallet"), {"study/desk": ["wallet"]})
    search.reject()
    memory.record(search)
    assert [seen.object for seen in memory.observations() if seen.seen] == ["mug"]


def test_the_simulator_checks_candidates():
    truth = HOME.copy()
    truth.add("mug", "counter", "on")
    assert sgs.simulate(truth, "green mug").outcome == "candidate"
    truth.add("green mug", "bed", "on")
    assert sgs.simulate(truth, "green mug")[:3] == ("found", True, "bedroom/bed")


def test_a_session_goes_on_after_a_rejection():
    from fastapi.testclient import TestClient

    from scenegraph_search.server import Service, create_app

    client = TestClient(create_app(Service(HOME)), base_url="http://localhost")
    session = f"/sessions/{client.post('/sessions', json={'target': 'find the green mug'}).json()['id']}"
    report = {"action": {"action": "look", "place": "desk"}, "seen": ["mug"]}
    assert client.post(f"{session}/reports", json=report).json()["outcome"] == "candidate"
    for _ in range(2):
        state = client.post(f"{session}/reject", json={"place": "study/desk"}).json()
        assert state["outcome"] is None and state["action"]
    assert "nothing to reject" in client.post(f"{session}/reject").text


def test_a_mapping_takes_the_place_of_the_knowledge():
    answer = sgs.where(HOME, "mug", prior={"the bed": 0.6, "study": 0.3, "attic": 0.05})
    present = 1 - answer.absent
    assert answer.chances[HOME.tree.index["bedroom/bed"]].sum() == pytest.approx(0.6 * present, abs=0.02)
    assert answer.rooms["study"] == pytest.approx(0.3 * present, abs=0.02)
    assert "'attic'" in answer.understood


def test_a_function_is_asked_once_for_each_place(tmp_path):
    asked = []

    def prior(target, place):
        asked.append((target, place))
        return 3 if place == "study/desk" else 1 if place == "kitchen/table" else 0

    search = sgs.Search(HOME, "find my mug", prior=prior)
    assert search.belief.rooms["study"] == pytest.approx(3 * search.belief.rooms["kitchen"], rel=0.05)
    assert run(search, {"kitchen/table": ["pen"], "bedroom/bed": ["mug"]}).found_at == "bedroom/bed"
    assert len(asked) == len(set(asked)) and ("my mug", "study/desk") in asked
    search.save(tmp_path / "s.json")
    with pytest.raises(sgs.Error, match="prior="):
        sgs.Search.load(tmp_path / "s.json")
    assert sgs.Search.load(tmp_path / "s.json", prior=prior).found_at == "bedroom/bed"


@pytest.mark.parametrize("prior", [{"desk": -1}, {"desk": "high"}, lambda target, place: None, 0.5])
def test_a_bad_prior_is_refused(prior):
    with pytest.raises(sgs.Error, match="prior"):
        sgs.where(HOME, "mug", prior=prior)
