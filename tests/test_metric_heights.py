import pytest

from scenegraph_search.scene import Apartment
from scenegraph_search.scene.heights import floor_level


@pytest.mark.parametrize(
    ("pieces", "level"),
    [
        ([], 0),
        ([(None, 0.8)], 0),
        ([(0.4, 0.8), (1.8, 0.7)], 0),
        ([(1.85, 0.7)], 0),  # only a wall cabinet
        ([(2.45, 0.4)], 0),  # only a ceiling lamp
        ([(0.0, 2.0)], 0),  # a wardrobe given by its foot
        ([(0.4, None), (3.6, 0.5)], 0),  # a lamp in a high hall
        ([(3.9, 1.8)], 3),
        ([(3.05, 0.5), (4.6, 0.7), (None, 0.8)], 2.8),
        ([(3.4, None)], 3),
        ([(3.4, None), (4.8, 0.7)], 3),
        ([(3.9, 1.8), (2.95, None)], 3),  # a shoe, detected a little low
        ([(0.4, 0.8), (0.9, 1.8), (-0.7, None)], 0),  # and one with a wrong depth
        ([(-2.1, 0.8), (-0.7, 0.6)], -2.5),
    ],
)
def test_a_floor_is_at_0_unless_its_furniture_stands_on_another_storey(pieces, level):
    home = Apartment()
    home.add("room")
    for k, (centre, height) in enumerate(pieces):
        position = [k, 1] if centre is None else [k, 1, centre]
        home.add(f"piece {k}", "room", position=position, size=height and [0.6, 0.6, height])
    assert floor_level(home, "room") == pytest.approx(level)
