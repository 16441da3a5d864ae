"""Depth from Open3D's ray caster, and from vispy and pyrender on llvmpipe, on one thread.

Each takes K with the first pixel's centre at 0.5, and gives depth that is 0 where empty.
"""

import llvmpipe
import numpy as np
import open3d as o3d
from llvmpipe import GL, pyrender
from numpy.typing import NDArray
from vispy import app, gloo

Array = NDArray[np.float32]

VERTEX_SHADER = """
uniform mat4 view;
uniform mat4 projection;
attribute vec3 position;
varying float depth;
void main() {
    vec4 point = view * vec4(position, 1.0);
    depth = point.z;
    gl_Position = projection * point;
}
"""
FRAGMENT_SHADER = """
varying float depth;
void main() { gl_FragColor = vec4(depth); }
"""


class Open3D:
    """A pose moves the rays, so only new vertices need a new tree."""

    def __init__(self, vertices: Array, triangles: Array, K: Array, size: tuple[int, int]) -> None:
        self.triangles, self.K, self.size = triangles.astype(np.uint32), K, size
        self.move(vertices)

    def move(self, vertices: Array) -> None:
        self.scene = o3d.t.geometry.RaycastingScene(nthreads=1)
        self.scene.add_triangles(*map(o3d.core.Tensor.from_numpy, (vertices, self.triangles)))

    def depth(self, pose: Array) -> Array:
        rays = self.scene.create_rays_pinhole(self.K, pose, *self.size)
        depth = self.scene.cast_rays(rays, nthreads=1)["t_hit"].numpy()
        return np.where(np.isfinite(depth), depth, 0)


class Vispy:
    """The least that OpenGL can do: one float a pixel, read back with no flip or conversion."""

    def __init__(self, vertices: Array, triangles: Array, K: Array, size: tuple[int, int]) -> None:
        (width, height), self.size = size, size
        self.canvas = app.Canvas(show=False, size=size, app="egl")
        self.canvas.set_current()
        self.vertices = gloo.VertexBuffer(vertices)
        self.triangles = gloo.IndexBuffer(triangles.astype(np.uint32))
        self.program = gloo.Program(VERTEX_SHADER, FRAGMENT_SHADER)
        self.program["position"] = self.vertices

        extent = np.ptp(vertices, axis=0).max()
        self.program["projection"] = llvmpipe.projection(K, size, extent / 10, extent * 100).T

        colour = gloo.Texture2D((height, width, 1), format="red", internalformat="r32f")
        self.buffer = gloo.FrameBuffer(colour, gloo.RenderBuffer((height, width), "depth"))
        self.buffer.activate()
        gloo.set_state(depth_test=True, clear_color=(0, 0, 0, 0))
        gloo.set_viewport(0, 0, width, height)

    def activate(self) -> None:
        self.canvas.set_current()

    def move(self, vertices: Array) -> None:
        self.vertices.set_subdata(vertices)

    def depth(self, pose: Array) -> Array:
        self.program["view"] = pose.T
        gloo.clear()
        self.program.draw("triangles", self.triangles)
        depth = np.empty(self.size[::-1], np.float32)
        GL.glReadPixels(0, 0, *self.size, GL.GL_RED, GL.GL_FLOAT, depth)
        return depth


class Pyrender:
    """It has no call that moves vertices, so they are written straight to its buffer."""

    def __init__(self, vertices: Array, triangles: Array, K: Array, size: tuple[int, int]) -> None:
        self.renderer, self.scene = pyrender.OffscreenRenderer(*size), pyrender.Scene()
        self.primitive = pyrender.Primitive(vertices, indices=triangles)
        self.scene.add(pyrender.Mesh([self.primitive]))
        extent = np.ptp(vertices, axis=0).max()
        self.camera = self.scene.add(llvmpipe.camera(K, extent / 10, extent * 100))
        self.depth(np.eye(4))

    def move(self, vertices: Array) -> None:
        self.renderer._platform.make_current()
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.primitive._buffers[0])
        GL.glBufferSubData(GL.GL_ARRAY_BUFFER, 0, vertices.nbytes, vertices)

    def depth(self, pose: Array) -> Array:
        self.scene.set_pose(self.camera, np.linalg.inv(pose) @ llvmpipe.FROM_OPENGL)
        flags = pyrender.RenderFlags.DEPTH_ONLY | pyrender.RenderFlags.SKIP_CULL_FACES
        return self.renderer.render(self.scene, flags)
