"""From a scene in memory to a file, without trilane: llvmpipe draws, and the usual library saves.

The models must have one textured material, whose back faces are culled.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import llvmpipe
import numpy as np
import trimesh
from llvmpipe import GL, pyrender
from numpy.typing import NDArray
from PIL import Image
from vispy import app, gloo

Array = NDArray[Any]
NEAR, FAR = 0.05, 100.0

VERTEX_SHADER = """
uniform mat4 view;
uniform mat4 projection;
attribute vec3 position;
attribute vec3 normal;
attribute vec2 uv;
varying float depth;
varying vec3 direction;
varying vec2 place;
void main() {
    vec4 point = view * vec4(position, 1.0);
    depth = point.z;
    direction = (view * vec4(normal, 0.0)).xyz;
    place = uv;
    gl_Position = projection * point;
}
"""
FRAGMENT_SHADER = """
uniform sampler2D albedo;
varying float depth;
varying vec3 direction;
varying vec2 place;
void main() { gl_FragColor = %s; }
"""
FRAGMENTS = {
    "depth": "vec4(depth)",
    "normals": "vec4(normalize(direction) * 0.5 + 0.5, 1.0)",
    "rgba": "vec4(texture2D(albedo, place).rgb * (0.2 + 0.8 * abs(normalize(direction).z)), 1.0)",
}


class OpenGL:
    """The least that draws a layer: one call, one sample a pixel, and no flip or gamma."""

    LAYERS = tuple(FRAGMENTS)

    def __init__(self, mesh: trimesh.Trimesh, K: Array, size: tuple[int, int], layer: str) -> None:
        self.size, self.is_depth = size, layer == "depth"
        self.canvas = app.Canvas(show=False, size=size, app="egl")
        self.canvas.set_current()
        self.triangles = gloo.IndexBuffer(mesh.faces.astype(np.uint32))
        self.program = gloo.Program(VERTEX_SHADER, FRAGMENT_SHADER % FRAGMENTS[layer])
        self.program["position"] = np.float32(mesh.vertices)
        self.program["normal"] = np.float32(mesh.vertex_normals)
        self.program["uv"] = np.float32(mesh.visual.uv)
        texels = np.asarray(mesh.visual.material.baseColorTexture.convert("RGBA"))[::-1]
        albedo = gloo.Texture2D(texels, interpolation="linear", wrapping="repeat")
        self.program["albedo"] = albedo
        self.program["projection"] = llvmpipe.projection(K, size, NEAR, FAR).T

        shape = size[::-1]
        if self.is_depth:
            colour = gloo.Texture2D((*shape, 1), format="red", internalformat="r32f")
        else:
            colour = gloo.Texture2D((*shape, 4))
        self.buffer = gloo.FrameBuffer(colour, gloo.RenderBuffer(shape, "depth"))
        self.buffer.activate()
        gloo.set_state(depth_test=True, cull_face=True, front_face="cw", clear_color=(0, 0, 0, 0))
        gloo.set_viewport(0, 0, *size)
        # vispy has no mipmaps, and it makes a texture only at the first draw.
        self.draw(np.eye(4))
        if layer == "rgba":
            self.canvas.context.shared.parser.get_object(albedo.id).activate()
            GL.glGenerateMipmap(GL.GL_TEXTURE_2D)
            GL.glTexParameteri(
                GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR
            )

    def draw(self, world_to_camera: Array) -> Array:
        self.program["view"] = world_to_camera.T
        gloo.clear()
        self.program.draw("triangles", self.triangles)
        if self.is_depth:
            pixels = np.empty(self.size[::-1], np.float32)
            GL.glReadPixels(0, 0, *self.size, GL.GL_RED, GL.GL_FLOAT, pixels)
        else:
            pixels = np.empty((*self.size[::-1], 4), np.uint8)
            GL.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
        return pixels

    def close(self) -> None:
        self.canvas.close()


class Pyrender:
    """As it comes, which is with four samples a pixel."""

    LAYERS = ("depth", "rgba")

    def __init__(self, mesh: trimesh.Trimesh, K: Array, size: tuple[int, int], layer: str) -> None:
        self.renderer, self.is_depth = pyrender.OffscreenRenderer(*size), layer == "depth"
        self.scene = pyrender.Scene(bg_color=[0.0] * 4, ambient_light=[0.2] * 3)
        self.scene.add(pyrender.Mesh.from_trimesh(mesh))
        self.camera = self.scene.add(llvmpipe.camera(K, NEAR, FAR))
        self.scene.add(pyrender.DirectionalLight(intensity=3), parent_node=self.camera)

    def draw(self, world_to_camera: Array) -> Array:
        self.scene.set_pose(self.camera, np.linalg.inv(world_to_camera) @ llvmpipe.FROM_OPENGL)
        if self.is_depth:
            return self.renderer.render(self.scene, pyrender.RenderFlags.DEPTH_ONLY)
        return self.renderer.render(self.scene, pyrender.RenderFlags.RGBA)[0]

    def close(self) -> None:
        self.renderer.delete()


def save_millimetres(file: Path, depth: Array) -> None:
    cv2.imwrite(file, cv2.multiply(depth, 1000.0, dtype=cv2.CV_16U))


def save_with_alpha(file: Path, rgba: Array) -> None:
    cv2.imwrite(file, cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGRA))


def save_png(file: Path, rgba: Array) -> None:
    cv2.imwrite(file, cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGR))


def save_jpeg(file: Path, rgba: Array) -> None:
    """With our quality, and colours at full resolution as ours then are."""
    settings = [cv2.IMWRITE_JPEG_QUALITY, 90]
    settings += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    cv2.imwrite(file, cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGR), settings)


def save_gif(file: Path, rgba: Array) -> None:
    """With the fastest of Pillow's palettes, and no dithering."""
    picture = Image.fromarray(rgba).quantize(method=Image.Quantize.FASTOCTREE)
    picture.save(file, optimize=False)


Save = Callable[[Path, Array], None]
