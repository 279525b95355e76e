"""Teach `import_file` another format: here the models of a Gazebo world."""

from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import scenegraph_search as sgs
from scenegraph_search.importers import Entity, Importer, register

WORLD = """<sdf version="1.9"><world name="flat">
  <model name="fridge"><pose>1 3 0 0 0 0</pose></model>
  <model name="sofa"><pose>5 1 0 0 0 1.57</pose></model>
</world></sdf>"""


def is_world(data):
    return ElementTree.iselement(data) and data.tag == "sdf"


def read_world(sdf, source):
    for model in sdf.iterfind("world/model"):
        x, y, _z, _roll, _pitch, yaw = map(float, model.findtext("pose", "0 0 0 0 0 0").split())
        source.add(Entity(id=model.get("name"), type=model.get("name"), position=(x, y), yaw=yaw))


register(Importer("Gazebo", recognises=is_world, read=read_world, parsers={".sdf": ElementTree.fromstring}))

with TemporaryDirectory() as folder:
    path = Path(folder, "flat.sdf")
    path.write_text(WORLD)
    imported = sgs.import_file(path)
print(imported.format, imported.places)
print("The milk is probably at", sgs.where(imported.home, "milk").places[0].place)
