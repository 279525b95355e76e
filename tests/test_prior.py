import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import scenegraph_search as sgs
from scenegraph_search.knowledge import Row
from scenegraph_search.reasoning.factors.physical import overshoot

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def chances(answer):
    return {(place.place, place.relation): place.probability for place in answer.places}


def table(*rows):
    return sgs.Table(Row(*row) for row in rows)


@pytest.mark.parametrize("target", ["key", "xyzzy"])
def test_depth_alone_changes_nothing(target):
    home = sgs.loads("rooms: {hall: {in: {box: {closed: true, in: {box: {closed: true, in: {box: {closed: true}}}}}}}}")
    inside = [
        p for (place, relation), p in chances(sgs.where(home, target)).items() if "box" in place and relation == "in"
    ]
    assert inside == pytest.approx([inside[0]] * 3) and inside[0] > 0


def test_physical_constraints():
    home = sgs.loads("rooms: {den: {in: {box: {size: [0.1, 1, 0.1], in: [zork]}, shelf: , mirror: , zork: }}}")

    def fits(size, **options):
        return chances(sgs.where(home, sgs.Target("xyzzy", size), **options))

    assert fits((0.9, 0.05, 0.05))["den/box", "in"] > 0
    assert not any(place.startswith("den/box") and relation == "in" for place, relation in fits((0.2, 0.2, 0.2)))
    assert fits((0.2, 0.2, 0.2), weights=sgs.Weights(physical=0))["den/box", "in"] > 0
    assert ("den/shelf", "in") not in fits(None) and fits(None)["den/zork", "in"] > 0


@given(seeds)
def test_what_fits_in_some_orientation_is_never_ruled_out(rng):
    size = rng.uniform(0.01, 1, 3)
    boxes = np.abs(Rotation.random(20, rng).as_matrix()) @ size
    assert overshoot(size, boxes).max() <= 1 + 1e-9


def test_company_tells_equal_pieces_apart():
    home = sgs.loads(
        """rooms:
        kitchen: {in: {drawer_1: {in: [battery]}, drawer_2: {in: [spoon]}, drawer_3: }}
        office: {in: {desk_1: {on: [vase]}, desk_2: {on: [keyboard]}}}"""
    )
    assert sgs.where(home, "fork").places[0].place == "kitchen/drawer_2"
    assert sgs.where(home, "mouse").places[0].place == "office/desk_2"
    assert sgs.where(home, "fork", knowledge=table(("fork", "in", "drawer", 0.9))).places[0].place == "kitchen/drawer_2"


def test_a_room_is_judged_by_its_furniture_and_conditions_it():
    home = sgs.loads("rooms: {a: [toilet, bathtub, cabinet], b: [stove, fridge, cabinet]}")
    for target, room, other in ("shampoo", "a", "b"), ("plate", "b", "a"):
        p = chances(sgs.where(home, target))
        assert p[f"{room}/cabinet", "in"] > 5 * p[f"{other}/cabinet", "in"]


def test_a_shelf_in_a_fridge_is_part_of_the_fridge():
    home = sgs.loads("rooms: {kitchen: {in: {fridge: {in: [shelf]}, shelf: }}}")
    milk, book = (chances(sgs.where(home, target)) for target in ("milk", "cookbook"))
    assert milk["kitchen/fridge/shelf", "on"] > milk["kitchen/shelf", "on"]
    assert book["kitchen/fridge/shelf", "on"] < book["kitchen/shelf", "on"] / 3


def test_a_tidy_home_has_things_put_away():
    home = sgs.load("studio")
    lived_in = chances(sgs.where(home, "mug"))
    home.tidy = True
    assert chances(sgs.where(home, "mug"))["kitchen/cupboard", "in"] > 1.5 * lived_in["kitchen/cupboard", "in"]


def test_room_and_furniture_rows_combine_and_can_be_blended():
    home, rows = sgs.load("studio"), table(("mug", "in", "bathroom", 0.8), ("mug", "in", "cabinet", 0.8))
    frame = rows.frame()
    assert isinstance(frame, pd.DataFrame)
    alone, blended, shipped = (
        chances(sgs.where(home, "mug", knowledge=k))["bathroom/cabinet", "in"]
        for k in (frame, sgs.Knowledge(blend=[rows]), None)
    )
    assert alone > 0.6 and alone > blended > shipped
