"""A robot searches an apartment in MuJoCo. The file is the truth; the robot knows only its rooms and furniture.

python -m examples.mujoco_robot [HOME] [TARGET] [-o film.gif]
"""

from pathlib import Path

import click

import scenegraph_search as sgs

from . import layout
from .camera import Camera
from .episode import Episode, is_a
from .film import Film
from .robot import PROFILE, Robot
from .scene import Scene


@click.command(help=__doc__.partition("\n")[0])
@click.argument("home", default="studio")
@click.argument("target", default="milk")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the clutter and the robot's luck.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A GIF file for the film.")
def main(home: str, target: str, seed: int, output: Path | None) -> None:
    try:
        scene = Scene(sgs.load(home), seed)
        search = sgs.Search(layout.without_items(scene.home), target, robot=sgs.Robot(**PROFILE))
    except sgs.Error as error:
        raise click.ClickException(str(error)) from None

    with Camera(scene) as camera:
        episode = Episode(search, Robot(camera, target, scene.home.start, seed), target)
        film = Film(episode)
        for action, result in episode.steps():
            scores = [one.score for frame in result.frames for one in frame.detections if is_a(one.label, target)]
            remark = "failed" if result.failed else f"{target} {max(scores):.2f}" if scores else ""
            print(f"{episode.seconds:4.0f} s  {action.action:4} {action.place:28} {remark}".rstrip())
            if output and result.frames:
                film.add(result.frames, f"Where is the {target}?   {episode.seconds:.0f} s: look at {action.place}")
    print(f"{target}: {episode.verdict()}" + (f", at {search.found_at}" if search.found_at else ""))
    if film.pictures:
        film.save(output)


if __name__ == "__main__":
    main()
