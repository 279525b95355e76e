"""Write a factor. In a home with a toddler, sharp things are not left within its reach."""

import numpy as np

import scenegraph_search as sgs


class OutOfReach:
    name = "out of reach"

    def log_potential(self, scene, target):
        """A log weight for the inside and the top of each node of `scene.tree`."""
        tree = scene.tree
        heights = tree.size[tree.piece, 2]  # of the furniture that holds each node; NaN where the file gives none
        is_low = tree.is_room | (heights < 0.8)
        return np.where(is_low & ("scissors" in target.word), -3.0, 0.0)[:, None]


for row in sgs.explain(sgs.load("studio"), "scissors", factors=[OutOfReach()], top=3):
    print(f"{row.probability:.0%} {row.relation} {row.place}, x{row.factors['out of reach']:.2f} by the new factor")
