"""Teach the vocabulary a type. It is kept where its parent is, unless a table says more."""

import scenegraph_search as sgs
from scenegraph_search.knowledge import add_type

add_type("spurtle", parent="wooden spoon", aliases=["porridge stick"], size=[0.28, 0.02, 0.02])
answer = sgs.where(sgs.load("studio"), "porridge stick")
print(answer.places[0].place)
