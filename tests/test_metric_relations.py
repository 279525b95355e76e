import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from scenegraph_search import scene
from scenegraph_search.errors import Error, FileError
from scenegraph_search.metric import calculus
from scenegraph_search.metric.fitting import Placed, apartment_scenes, fit_relations, predict, read_scenes
from scenegraph_search.metric.grid import Grid
from scenegraph_search.metric.mixtures import Gaussian, Mixture
from scenegraph_search.metric.relations import (
    household_relations,
    load_relations,
    prune,
    rank_landmarks,
    save_relations,
)

SCENES = [
    [Placed("mouse", 1.3, 1), Placed("keyboard", 1, 1, 0), Placed("keyboard", 3, 3, 0), Placed("lamp", 1, 1.9)],
    [Placed("Mouse", 1, 1.3), Placed("keyboard", 1, 1, math.pi / 2)],
    [Placed("mouse", 0.7, 1), Placed("keyboard", 1, 1, 0)],
    [Placed("mouse", 0, 0)],
]


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(calculus.COMBINATIONS), st.integers(0, 999), st.floats(-3, 3), st.floats(0.5, 3))
def test_the_calculus_describes_what_it_locates(combination, seed, x, y):
    point = calculus.locate(combination, np.random.default_rng(seed), (x, y), (0, 0))
    assert calculus.describe(point, (x, y), (0, 0)) == combination


@settings(derandomize=True, deadline=None)
@given(st.floats(-3, 3), st.integers(0, 999))
def test_a_direction_applies_within_its_three_sectors_and_fades_with_distance(heading, seed):
    ahead = np.array([math.cos(heading), math.sin(heading)])
    left = np.array([-ahead[1], ahead[0]])
    landmark, offsets = np.array([4.0, -1.0]), np.random.default_rng(seed).normal(size=(50, 2))
    distances = np.linalg.norm(offsets, axis=1)
    for relation, way in {"left of": left, "right of": -left, "behind": ahead, "in front of": -ahead}.items():
        within = offsets @ way > distances * math.cos(math.radians(67.5))
        found = calculus.applicability(relation, landmark + offsets, landmark, landmark - 2 * ahead, 0.5, 2)
        np.testing.assert_allclose(found, within * np.minimum(np.exp((0.5 - distances) / 2), 1))


def test_left_and_right_are_the_viewers():
    assert calculus.describe((0.9, 0)) == "right distant"
    assert calculus.describe((0.3, 0), viewer=(0, 2)) == "left close"
    assert calculus.describe((0, 0.3)) == "behind close"


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("right of the keyboard", (["right"], "keyboard")),
        ("To the LEFT of my desk_lamp.", (["left"], "desk lamp")),
        ("behind and to the left of the monitor", (["behind", "left"], "monitor")),
        ("near the front door", (["close"], "front door")),
        ("far from the chest of drawers", (["distant"], "chest of drawers")),
    ],
)
def test_phrases(phrase, expected):
    assert calculus.parse(phrase) == expected


def test_density_and_entropy_equal_a_normals():
    mixture = Mixture((Gaussian("right close", 1, 0.3, -0.1, 0.04, 0.01, 0.02),))
    normal = multivariate_normal((0.3, -0.1), [[0.04, 0.01], [0.01, 0.02]])
    points = np.random.default_rng(0).normal(0, 0.3, (20, 2))
    np.testing.assert_allclose(mixture.density(points), normal.pdf(points))
    assert mixture.entropy() == pytest.approx(normal.entropy() / math.log(2) - math.log2(0.05**2), abs=1e-6)


def test_an_unturned_mask_is_the_mean_of_the_turned_ones():
    mixture = Mixture.fit([(0.4, 0.1), (-0.2, -0.5)])
    mean = np.mean([mixture.mask(0.1, 20, yaw).kernel for yaw in np.arange(60) * math.tau / 60], axis=0)
    np.testing.assert_allclose(mixture.mask(0.1, 20).kernel, mean, atol=mean.max() / 100)


def test_fitting_uses_the_nearest_landmark_in_its_own_frame():
    relations = fit_relations(SCENES)
    relation = relations["mouse", "keyboard"]
    assert relation.presence == 0.75
    assert {part.relations: part[1:4] for part in relation.mixture.components} == {
        "right close": pytest.approx((2 / 3, 0.3, 0)),
        "left close": pytest.approx((1 / 3, -0.3, 0)),
    }
    assert relations["mouse", "lamp"].mixture is None
    assert [r.landmark for r in rank_landmarks(relations, "Mouse")] == ["keyboard", "lamp"]


@pytest.mark.parametrize(("phrase", "way"), [("left of the keyboard", (-1, 0)), ("behind the keyboard", (0, 1))])
def test_a_phrase_prunes_even_to_where_no_sample_lay(phrase, way):
    grid, pair = Grid.rectangle(4, 4), ("mouse", "keyboard")
    weights = predict(
        grid, {pair: prune(fit_relations(SCENES), "mouse", phrase)}, "mouse", [Placed("keyboard", 2, 2, 0)]
    )
    x, y = grid.centres()
    assert weights[(x - 2) * way[0] + (y - 2) * way[1] > 0].sum() > 0.85
    assert weights.min() > 0


@pytest.mark.parametrize("phrase", ["keyboard", "left and right of the keyboard", "left of the keybord"])
def test_bad_phrases_are_refused(phrase):
    with pytest.raises(Error):
        prune(fit_relations(SCENES), "mouse", phrase)


def test_files_and_apartments_give_the_same_scenes(tmp_path):
    (path := tmp_path / "a.csv").write_text("Desks\nScene;Type;X;Y;Yaw\n1;DeskLamp;1,5;2;0,5\n\n1;mug;1;2;\n")
    home = scene.loads(
        "rooms: {study: {in: {desk_lamp: {position: [1.5, 2], yaw: 0.5}, desk: {on: {mug: {position: [1, 2]}}}}}}"
    )
    assert read_scenes(path) == apartment_scenes([home]) == [[("desk lamp", 1.5, 2, 0.5), ("mug", 1, 2, None)]]


@pytest.mark.parametrize("row", ["1,mug,one,2,0", "1,mug,1,2,90", ",mug,1,2,0"])
def test_bad_positions_name_their_line(tmp_path, row):
    (path := tmp_path / "a.csv").write_text(f"scene,type,x,y,yaw\n{row}\n")
    with pytest.raises(FileError, match=r"a\.csv:2"):
        read_scenes(path)


def test_relations_survive_saving(tmp_path):
    save_relations(fitted := fit_relations(SCENES), tmp_path / "a.csv")
    loaded = load_relations(tmp_path / "a.csv")
    assert loaded.keys() == fitted.keys()
    for pair, relation in fitted.items():
        np.testing.assert_allclose(loaded[pair].mask(0.1, 9, 1).kernel, relation.mask(0.1, 9, 1).kernel, atol=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n1,", "\n2,", "version 2"),
        ("very far", "vary far", "Did you mean 'very far'"),
        (",far,", ",near,", "twice"),
        ("0.75,near", "0.5,near", "differ in presence"),
        ("0.0225", "-0.0225", "positive definite"),
    ],
)
def test_bad_relation_files_are_refused(tmp_path, old, new, message):
    save_relations(fit_relations(SCENES, ["mouse"]), path := tmp_path / "a.csv")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(FileError, match=message):
        load_relations(path)


def test_shipped_relations_hold_common_sense():
    relations = household_relations()
    assert np.argmax(relations["toilet paper", "toilet"].rings.shares) == 0  # very near
    clock = relations["alarm clock", "bed"].mixture
    assert sum(part.weight for part in clock.components if "behind" in part.relations) > 0.5  # at the bed's head
    assert all(relation.mask(0.2, 16).constant > 0 for relation in relations.values())
