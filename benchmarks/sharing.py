"""How equal pieces of furniture should share a probability, on scenes with many drawers and cabinets.

    python benchmarks/sharing.py AI2THOR_OBJECT_METADATA.json

Only the commonsense tables are used, as the counted ones come from these very scenes.
"""

import json
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

import scenegraph_search as sgs
from scenegraph_search.importers import import_data
from scenegraph_search.progress import track
from scenegraph_search.reasoning import domain
from scenegraph_search.scene.home import stop_of
from scenegraph_search.simulation.comparison import item_types
from scenegraph_search.simulation.staging import first_map

groups = json.loads(Path(sys.argv[1]).read_text())
homes = [import_data(scene).home for name in groups if name != "robothor" for scene in groups[name]]
for sharing in 0, 0.25, 0.5, 0.75, 1:
    knowledge, losses = sgs.Knowledge(sources=["commonsense"]), []
    with patch.object(domain, "SHARING", sharing):
        for home in track(homes, f"sharing {sharing}"):
            for target in map(sgs.Target, item_types(home)):
                answer = sgs.where(first_map(home.snapshot(), target), target, knowledge=knowledge)
                tree = answer.model.scene.tree
                chances = np.bincount(tree.piece, answer.chances.sum(axis=1)) / (1 - answer.absent)
                pieces = [stop_of(n.parent) for n in home.nodes.values() if target.matches(n)]
                losses += [-np.log(max(chances[tree.index[p]], 1e-6)) for p in pieces if p in tree.index]
    print(f"sharing {sharing}: log loss {np.mean(losses):.3f} over {len(losses)} objects")
