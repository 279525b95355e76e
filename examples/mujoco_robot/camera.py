"""Renders a scene's depth and segmentation, in one pass."""

from math import cos, degrees, radians, sin, tan
from typing import NamedTuple

import mujoco
import numpy as np

from .scene import Scene

HEIGHT = 1.2
FOV = radians(60)  # from left to right
NEAREST = 0.05
FARTHEST = 8.0  # beyond this the depth is unknown
DEPTH_NOISE = 0.0015  # the standard deviation at 1 m; it grows with the square of the depth


class View(NamedTuple):
    """Where the camera is, and where it points."""

    x: float
    y: float
    yaw: float
    tilt: float

    @property
    def transform(self) -> np.ndarray:
        """From the optical frame (x right, y down, z forward) to the home's."""
        ahead = [cos(self.yaw) * cos(self.tilt), sin(self.yaw) * cos(self.tilt), sin(self.tilt)]
        right = [sin(self.yaw), -cos(self.yaw), 0]
        matrix = np.eye(4)
        matrix[:3] = np.column_stack([right, np.cross(ahead, right), ahead, [self.x, self.y, HEIGHT]])
        return matrix


class Picture(NamedTuple):
    view: View
    depth: np.ndarray  # metres along the optical axis; 0 is unknown
    things: np.ndarray  # the number of the thing in each pixel, or -1


class Camera:
    """Use it in a `with` statement, which frees its OpenGL context."""

    def __init__(self, scene: Scene, width: int = 320) -> None:
        self.scene = scene
        self.width = width
        self.height = width * 3 // 4
        focal = width / 2 / tan(FOV / 2)
        self.intrinsics = (focal, focal, (width - 1) / 2, (self.height - 1) / 2)
        self.vertical_fov = 2 * np.arctan(self.height / 2 / focal)

        model = scene.model
        model.cam_fovy[0] = degrees(self.vertical_fov)
        model.vis.map.znear = NEAREST / model.stat.extent
        model.vis.map.zfar = FARTHEST / model.stat.extent
        model.vis.global_.offwidth = self.width
        model.vis.global_.offheight = self.height
        model.vis.headlight.ambient = 0.4
        model.vis.headlight.specular = 0
        model.vis.quality.offsamples = 0
        model.vis.quality.shadowsize = 0
        model.vis.quality.numslices = 12
        model.vis.quality.numstacks = 6
        model.vis.quality.numquads = 1
        self._gl = mujoco.GLContext(self.width, self.height)
        self._gl.make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._drawn = mujoco.MjvScene(model, maxgeom=model.ngeom + 1)
        self._lens = mujoco.MjvCamera()
        self._lens.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._lens.fixedcamid = 0
        self._noise = np.random.default_rng(0).standard_normal((self.height, self.width), dtype=np.float32)

    def __enter__(self) -> "Camera":
        return self

    def __exit__(self, *_: object) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def picture(self, view: View) -> Picture:
        colours, buffer = self._render(view, segmented=True)
        segments = colours[..., 0] + 256 * colours[..., 1].astype(np.int32)  # a colour is 1 + the drawn geom's number
        thing_of_segment = np.full(self._drawn.ngeom + 1, -1)
        for segment in np.flatnonzero(np.bincount(segments.ravel())):
            if segment:
                thing_of_segment[segment] = self.scene.thing_of_geom[self._drawn.geoms[segment - 1].objid]
        depth = NEAREST * FARTHEST / (NEAREST + buffer * (FARTHEST - NEAREST))
        depth += DEPTH_NOISE * depth**2 * self._noise
        depth[segments == 0] = 0
        return Picture(view, depth, thing_of_segment[segments])

    def photograph(self, view: View) -> np.ndarray:
        """A colour image, for people to look at."""
        return self._render(view, segmented=False)[0]

    def _render(self, view: View, segmented: bool) -> tuple[np.ndarray, np.ndarray]:
        model = self.scene.model
        data = self.scene.data
        transform = view.transform
        data.cam_xpos[0] = transform[:3, 3]
        data.cam_xmat[0] = (transform[:3, :3] * [1, -1, -1]).ravel()  # MuJoCo's cameras look along -z, with y up
        mujoco.mjv_updateScene(
            model, data, mujoco.MjvOption(), None, self._lens, mujoco.mjtCatBit.mjCAT_ALL, self._drawn
        )
        self._drawn.flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = segmented
        self._drawn.flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = segmented

        viewport = mujoco.MjrRect(0, 0, self.width, self.height)
        colours = np.empty((self.height, self.width, 3), dtype=np.uint8)
        buffer = np.empty((self.height, self.width), dtype=np.float32)
        self._gl.make_current()
        mujoco.mjr_render(viewport, self._drawn, self._context)
        mujoco.mjr_readPixels(colours, buffer, viewport, self._context)
        return colours[::-1], buffer[::-1]  # OpenGL's first row is the lowest
