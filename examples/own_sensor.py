"""Write a sensor. A reader of radio tags covers a whole room at once, and needs nothing opened."""

import scenegraph_search as sgs


class TagReader(sgs.Sensor):
    def views(self, scene):
        return sgs.Views(scene, seen_from=scene.tree.room, through_lids=True)


home = sgs.load("family-house")
for name, sensor in ("eyes", None), ("a tag reader", TagReader()):
    episode = sgs.simulate(home, "passport", sensor=sensor)
    print(f"With {name}: {episode.outcome} at {episode.found_at} after {episode.seconds:.0f} s, {episode.opens} opens")
