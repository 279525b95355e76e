"""The local updates against the paper's equations, summed directly."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenegraph_search.errors import Error, ImpossibleEvidenceError
from scenegraph_search.metric.belief import GridBelief
from scenegraph_search.metric.camera import PERFECT, Camera, Detection, GridDetector, Pose
from scenegraph_search.metric.grid import Grid, Patch
from scenegraph_search.metric.masks import RINGS, Mask, Rings, chain, fit_thresholds
from scenegraph_search.metric.mixtures import Mixture
from scenegraph_search.metric.space import Space
from scenegraph_search.metric.visibility import see
from scenegraph_search.scene.pieces import Piece
from scenegraph_search.scene.room_geometry import RoomGeometry

L_ROOM = [(3, -1), (6, -1), (6, 0), (4.5, 0), (4.5, 1.5), (3, 1.5)]
KEYBOARD = (0.773, 0.143, 0.046, 0.038)


def table(mask, grid):
    """R(u - i, v - j) for every pair of cells of the room: a row for each target cell."""
    cells = np.argwhere(grid.inside)
    steps = cells[None] - cells[:, None] + mask.radius
    near = ((steps >= 0) & (steps < len(mask.kernel))).all(axis=2)
    return mask.constant + near * mask.kernel[tuple(np.moveaxis(steps * near[..., None], 2, 0))]


def centre(grid, cell):
    return Detection(grid.xs[cell[0]], grid.ys[cell[1]])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10**6), st.integers(0, 6), st.sampled_from([0.5, 0.9, 1.0]), st.sampled_from([1.0, 0.6]))
def test_local_updates_equal_equations_7_to_14(seed, count, hit_rate, presence):
    rng, grid = np.random.default_rng(seed), Grid(L_ROOM, 0.25)
    detector, prior = GridDetector(hit_rate, 0.01), rng.random(grid.shape) * grid.inside
    belief = GridBelief(grid, prior, 7.0, detector)
    masks = {}
    for k in range(count):
        size, constant = 2 * rng.integers(0, 5) + 1, rng.choice([0, 0.3])
        masks[str(k)] = Mask(rng.random((size, size)) - constant, constant)  # asymmetric, with dips
        belief.relate(str(k), masks[str(k)], detector, presence, elsewhere=0.4)
    likelihoods = {name: np.ones(grid.shape) for name in (None, *masks)}
    sides_seen = {name: np.zeros((*grid.shape, 8), bool) for name in likelihoods}
    for step in range(8):
        name = [None, *masks][rng.integers(count + 1)]
        i, j = rng.integers(0, np.subtract(grid.shape, 3))
        sight = Patch.at(i, j, (rng.random((4, 4)) < 0.7).astype(np.uint8) << step)
        sides = sides_seen[name][sight.window]
        neighbours = sides[..., step - 1].astype(int) + sides[..., (step + 1) % 8]  # each takes half a look off
        likelihoods[name][sight.window] *= (1 - hit_rate) ** ((sight.values > 0) * (1 - neighbours / 2))
        sides[..., step] = sight.values > 0
        detections = []
        if rng.random() < 0.3:
            cell = tuple(rng.choice(np.argwhere(grid.inside)))
            detections.append(centre(grid, cell))
            sides_seen[name][cell] = False
            likelihoods[name][cell] = 1 + hit_rate / (0.01 * grid.cell**2)
        belief.observe(sight, detections, name)

        weights, outside = (prior * likelihoods[None])[grid.inside], 7.0
        for other, mask in masks.items():
            relation, likelihood = table(mask, grid), likelihoods[other][grid.inside]
            weights = weights * (1 - presence + presence * relation @ likelihood / relation.sum(axis=1))
            outside *= 0.6 + 0.4 * likelihood.mean()
        total = weights.sum() + outside
        assert belief.total == pytest.approx(weights.sum(), rel=1e-9)
        assert belief.outside == pytest.approx(outside / total, rel=1e-9)
        np.testing.assert_allclose(belief.probabilities()[grid.inside], weights / total, rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize("gap", [0, 0.2])
def test_ring_masks_at_the_papers_size_equal_equation_13(gap):
    grid, rings = Grid.rectangle(6, 6, 0.15), Rings(KEYBOARD, gap=gap)
    belief, likelihood = GridBelief(grid), np.ones(grid.shape)
    belief.relate("keyboard", rings, PERFECT)
    for pose in Pose(0.2, 0.2, 0.5), Pose(1, 0.3, 2), Pose(5, 5, 1):
        belief.observe(sight := see(grid, Camera(), pose), landmark="keyboard")
        likelihood[sight.window] *= sight.values == 0
    relation = table(rings.mask(grid.cell, grid.area), grid)
    expected = relation @ likelihood.ravel() / relation.sum(axis=1)
    np.testing.assert_allclose(belief.probabilities().ravel(), expected / expected.sum(), rtol=1e-9)


def test_surfaces_above_each_other_follow_the_same_equations():
    pieces = [Piece("desk", 1.5, 1, 1, 0.5, 0, 0, 0.7), Piece("shelf", 1.5, 1, 0.5, 1, 0, 1.4, 1.6, shelved=True)]
    space, rng = Space(RoomGeometry(((0, 0), (3, 0), (3, 2), (0, 2)), pieces), 0.25), np.random.default_rng(0)
    prior, mask = rng.random(space.holds.shape), Mask(rng.random((5, 5)), 0.1)
    belief, likelihood = GridBelief(space, prior), np.ones(prior.shape)
    belief.relate("lamp", mask, GridDetector(0.9, 0.01))
    assert belief.total == pytest.approx(prior[space.holds].sum())
    sight = see(space, Camera(vertical_fov=0.6), Pose(0.2, 1, tilt=-0.4))
    belief.observe(sight, [Detection(1.375, 1.125, height=1.5)], "lamp")
    likelihood[sight.window] -= 0.9 * (sight.values > 0)
    assert likelihood[5, 4].tolist() == pytest.approx([0.1, 1])  # the desk is in the picture, but not the shelf
    likelihood[5, 4, 1] = 1 + 0.9 / (0.01 * 0.25**2)

    columns = np.flatnonzero(space.holds) // 2
    relation = table(mask, space)[np.ix_(columns, columns)]
    joint = (prior[space.holds] / relation.sum(axis=1))[:, None] * relation * likelihood[space.holds]
    np.testing.assert_allclose(belief.weights()[space.holds], joint.sum(axis=1), rtol=1e-9)
    assert belief.total == pytest.approx(joint.sum(), rel=1e-9)


def test_a_sighting_with_an_eye_counts_once_from_each_side():
    grid = Grid.rectangle(4, 4, 0.1)
    belief = GridBelief(grid, detector=GridDetector(0.8, 0.5, spread=0.25))
    west, south, east = Pose(0.5, 2.05), Pose(2.05, 0.5, math.pi / 2), Pose(3.5, 2.05, math.pi)
    belief.observe(see(grid, Camera(), east), eye=east)
    for eye in west, west, south:
        belief.observe(see(grid, Camera(), eye), [Detection(2.05, 2.05)], eye=eye)
    ratio = 1 + 0.8 / (0.5 * math.pi * 0.25**2)
    assert belief.target.likelihood[20, 20:24] == pytest.approx([0.2 * ratio**2] * 3 + [0.2**3])


@pytest.mark.parametrize("spread", [0, 0.25])
def test_a_copy_stands_alone(spread):
    def look(belief, x):
        sight = see(belief.grid, Camera(), Pose(x, 2))
        belief.observe(sight)
        belief.observe(sight, [Detection(x + 1, 2, yaw=x)], "keyboard")
        belief.dismiss(sight)

    original, control = (GridBelief(Grid.rectangle(4, 4, 0.1)) for _ in range(2))
    for belief in original, control:
        belief.relate("keyboard", Mixture.fit([(0.4, 0)] * 9), GridDetector(spread=spread))
        assert belief.total == pytest.approx(1)
    look(original.copy(), 0.5)
    for belief in original, control:
        look(belief, 1.0)
    np.testing.assert_array_equal(original.probabilities(), control.probabilities())
    np.testing.assert_array_equal(original.tried, control.tried)
    assert original.probabilities().sum() == pytest.approx(1)


def test_no_evidence_leaves_the_prior_even_in_corners():
    grid = Grid(L_ROOM, 0.1)
    belief = GridBelief(grid, outside=0.25)
    belief.relate("keyboard", Rings(KEYBOARD))
    belief.observe(see(grid, Camera(), Pose(50, 50)), landmark="keyboard")
    np.testing.assert_allclose(belief.probabilities(), 0.75 * grid.inside / grid.count, rtol=1e-12)
    assert belief.outside == pytest.approx(0.25)


def test_thirty_frames_from_one_pose_count_once():
    grid, rng = Grid.rectangle(4, 4, 0.1), np.random.default_rng(0)
    belief, results = GridBelief(grid, outside=0.5), []
    belief.relate("keyboard", Rings(KEYBOARD))
    sight = see(grid, Camera(), Pose(1, 2))
    for _ in range(30):
        belief.observe(sight)
        belief.observe(sight, [Detection(*rng.normal(2.05, 0.02, 2))], "keyboard")
        results.append(belief.probabilities())
    assert np.ptp(results[0]) > 0
    np.testing.assert_array_equal(results[0], results[-1])


def test_a_false_sighting_is_undone_by_looking_again():
    grid = Grid.rectangle(4, 4, 0.1)
    belief = GridBelief(grid, detector=GridDetector(0.95, 0.001))
    belief.observe(None, [Detection(2.05, 2.05)])
    assert belief.probabilities()[20, 20] > 0.95
    for yaw in np.arange(4) * math.pi / 2:
        belief.observe(see(grid, Camera(), Pose(2.05 - math.cos(yaw), 2.05 - math.sin(yaw), yaw)))
    assert belief.probabilities()[20, 20] < 0.001
    assert belief.total == pytest.approx(belief.weights().sum(), rel=1e-9)


def test_a_sure_sighting_wins_over_earlier_reports():
    grid = Grid.rectangle(4, 4, 0.1)
    belief = GridBelief(grid, outside=0.5, detector=PERFECT)
    belief.observe(see(grid, Camera(), Pose(1, 2)))
    belief.observe(None, [Detection(0.55, 0.55)])
    belief.observe(None, [Detection(2.05, 2.05)])
    assert (belief.probabilities()[20, 20], belief.outside) == (pytest.approx(1), 0)


@pytest.mark.parametrize(("yaw", "expected"), [(0, (2.45, 2.05)), (math.pi / 2, (2.05, 2.45))])
def test_a_mixture_turns_with_its_landmark(yaw, expected):
    grid, mixture = Grid.rectangle(4, 4, 0.1), Mixture.fit([(0.4, 0)] * 9)
    belief = GridBelief(grid)
    belief.relate("keyboard", mixture, PERFECT)
    belief.observe(None, [Detection(2.05, 2.05)], "keyboard")  # its front is made out only later
    belief.observe(None, [Detection(2.05, 2.05, yaw)], "keyboard")
    for weights in belief.weights(), mixture.mask(grid.cell, grid.area, yaw).about(grid, 2.05, 2.05):
        assert centre(grid, np.unravel_index(weights.argmax(), grid.shape))[:2] == pytest.approx(expected)


def test_a_new_prior_keeps_the_evidence():
    grid = Grid.rectangle(3, 3, 0.1)
    prior = np.random.default_rng(0).random(grid.shape)
    first, second = GridBelief(grid), GridBelief(grid, prior, 9.0)
    for belief in first, second:
        belief.observe(see(grid, Camera(), Pose(1, 1)))
    assert first.total < 1
    first.lay(prior, 9.0)
    np.testing.assert_allclose(first.probabilities(), second.probabilities())


def test_landmark_probabilities_equal_enumeration():
    grid, rng = Grid(L_ROOM, 0.25), np.random.default_rng(1)
    belief, mask = GridBelief(grid, prior := rng.random(grid.shape)), Mask(rng.random((5, 5)), 0.1)
    belief.relate("lamp", mask)
    belief.observe(see(grid, Camera(), Pose(3.2, 0)), landmark="lamp")
    relation = table(mask, grid)
    joint = (prior[grid.inside] / relation.sum(axis=1)) @ relation
    joint *= belief.landmarks["lamp"].evidence.likelihood[grid.inside]
    np.testing.assert_allclose(belief.landmark_probabilities("lamp")[grid.inside], joint / joint.sum(), rtol=1e-9)


@pytest.mark.parametrize("landmark", [None, "keyboard"])
def test_impossible_evidence_is_an_error(landmark):
    grid = Grid.rectangle(1, 1, 0.1)
    belief = GridBelief(grid, detector=PERFECT)
    belief.relate("keyboard", Rings(KEYBOARD), PERFECT)
    belief.observe(see(grid, Camera(fov=math.tau), Pose(0.5, 0.5)), landmark=landmark)
    with pytest.raises(ImpossibleEvidenceError):
        belief.probabilities()


def test_soft_and_hard_masks_have_the_papers_profiles():
    soft, hard = (Rings((0, 1, 0, 0), gap=gap).mask(0.1, 36) for gap in (0.2, 0))
    profile = soft.kernel[soft.radius, soft.radius :][:14]
    np.testing.assert_allclose(profile / profile.max(), np.array([0] * 5 + [1, 2, 3, 4, 3, 2, 1, 0, 0]) / 4, atol=1e-12)
    assert list(np.flatnonzero(hard.kernel[hard.radius, hard.radius :])) == [6, 7, 8, 9]
    whole = Rings(KEYBOARD).mask(0.1, 36)
    assert whole.kernel.sum() + whole.constant * 3600 == pytest.approx(1)


def test_chained_masks_equal_the_sum_over_the_middle_object():
    grid, rng = Grid.rectangle(2.1, 2.1, 0.1), np.random.default_rng(0)
    first, second = Mask(rng.random((5, 5)), 0.02), Mask(rng.random((3, 3)), 0.05)
    direct = (table(first, grid) @ table(second, grid))[220].reshape(grid.shape)
    chained = table(chain(first, second, grid.count), grid)[220].reshape(grid.shape)
    np.testing.assert_allclose(chained[1:-1, 1:-1], direct[1:-1, 1:-1], rtol=1e-9)


def test_co_occurrences_and_thresholds_are_learned():
    assert Rings.fit([0.1, 0.2, 0.6, 1.2, math.inf]).shares == (0.4, 0.2, 0.2, 0.2)
    rng = np.random.default_rng(0)
    distances = np.concatenate(
        [rng.normal(mean, sd, 4000) for mean, sd in ((1, 0.1), (1.4, 0.3), (2.2, 0.3), (3, 0.3))]
    )
    # Two normals have equal errors where the radius is as many deviations from each mean.
    assert fit_thresholds(distances, np.repeat(RINGS, 4000)) == pytest.approx((1.1, 1.8, 2.6), abs=0.02)


@pytest.mark.parametrize(
    "bad",
    [
        lambda: Camera(fov=60),
        lambda: Camera(tilt=(-30, 0)),
        lambda: GridDetector(hit_rate=0),
        lambda: Grid([(0, 0), (1, 1), (1, 0), (0, 1)]),
        lambda: Grid.rectangle(1e4, 1e4),
        lambda: Grid.rectangle(1, 1, math.nan),
        lambda: Rings((1, 0, 0)),
        lambda: Rings(KEYBOARD, (1, 0.5, 2)),
        lambda: Rings(KEYBOARD, (60, 100, 150)).mask(0.05, 36),
        lambda: Mask(np.ones((2, 2))),
        lambda: GridBelief(Grid.rectangle(1, 1), np.ones((3, 3))),
        lambda: GridBelief(Grid.rectangle(1, 1)).observe(None, [Detection(9, 9)]),
        lambda: GridBelief(Grid.rectangle(1, 1)).observe(None, [Detection(math.nan, 0)]),
        lambda: GridBelief(Grid.rectangle(1, 1)).observe(None, landmark="lamp"),
    ],
)
def test_bad_input_is_refused(bad):
    with pytest.raises(Error):
        bad()
