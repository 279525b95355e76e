"""A film of the camera beside the belief."""

from pathlib import Path

import numpy as np
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle, Wedge
from PIL import Image

from scenegraph_search.plots.metric import draw_heat_map

from . import layout
from .camera import FOV
from .episode import Episode, is_a
from .robot import Frame

MILLISECONDS = 1200  # for each picture; the last stays three times as long
TARGET = "#ff2e63"
ROBOT = "#1565c0"


class Film:
    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.pictures: list[Image.Image] = []
        self.stops = [episode.robot.position]

    def add(self, frames: tuple[Frame, ...], caption: str) -> None:
        """Add a look, with the belief after it. Of a sweep, this shows the frame that is surest of the target."""
        frame = max(frames, key=self._best_score)
        self.stops.append(self.episode.robot.position)
        figure = Figure(figsize=(8.4, 3.5), dpi=90)
        figure.text(0.01, 0.95, caption, va="center")
        self._draw_camera(figure.add_axes((0.01, 0.02, 0.48, 0.87)), frame)
        self._draw_belief(figure.add_axes((0.51, 0.02, 0.48, 0.87)), frame)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        self.pictures.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))

    def save(self, path: Path) -> None:
        first, *rest = self.pictures
        durations = [MILLISECONDS] * len(rest) + [3 * MILLISECONDS]
        first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)

    def _best_score(self, frame: Frame) -> float:
        return max((one.score for one in frame.detections if is_a(one.label, self.episode.target)), default=0)

    def _draw_camera(self, axes, frame: Frame) -> None:
        axes.imshow(self.episode.robot.camera.photograph(frame.picture.view))
        for label, score, (left, top, right, bottom), _ in frame.detections:
            is_target = is_a(label, self.episode.target)
            colour = TARGET if is_target else "white"
            corner = (left - 0.5, top - 0.5)
            axes.add_patch(Rectangle(corner, right - left, bottom - top, fill=False, color=colour, linewidth=0.8))
            backing = {"facecolor": TARGET if is_target else "black", "alpha": 0.7, "pad": 1, "linewidth": 0}
            text = f"{label} {score:.2f}"
            axes.text(
                left, max(top - 3, 8), text, color="white", size=7, bbox=backing, clip_on=True, zorder=3 + is_target
            )
        axes.set_axis_off()

    def _draw_belief(self, axes, frame: Frame) -> None:
        home = self.episode.robot.home
        heat_maps = self.episode.search.heat_maps.values()
        scale = PowerNorm(0.45, vmin=0, vmax=max(chances.max() / grid.cell**2 for grid, chances in heat_maps))
        for grid, chances in heat_maps:
            draw_heat_map(axes, grid, chances, cmap="YlOrRd", norm=scale, vmin=None)
        for start, end in layout.segments(layout.walls(home)):
            axes.plot(*zip(start, end), color="black", linewidth=1.5)
        for piece in layout.furniture(home):
            node = home.nodes[piece]
            corners = shapely.get_coordinates(layout.rectangle(node.position, node.size, node.yaw))
            axes.add_patch(Polygon(corners, fill=False, color="grey", linewidth=0.6))
        view = frame.picture.view
        edges = np.degrees([view.yaw - FOV / 2, view.yaw + FOV / 2])
        axes.add_patch(Wedge((view.x, view.y), 1.5, *edges, color=ROBOT, alpha=0.25, linewidth=0))
        axes.plot(*np.transpose(self.stops), ".", color=ROBOT, markersize=4)
        axes.plot(view.x, view.y, "o", color=ROBOT)
        left, bottom, right, top = layout.walls(home).buffer(0.1).bounds
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        axes.set_axis_off()
