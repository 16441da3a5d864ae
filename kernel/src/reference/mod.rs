//! The raster rule, written plainly: a triangle at a time, with no clusters, tiles, lanes or
//! threads.
//!
//! Every engine must give the bytes that these functions give. They are slow, and meant for tests.
//!
//! ```
//! use trilane::*;
//!
//! let scene = Scene::new([Object::new(primitives::torus(2.0, 0.7, 24, 12)?)]);
//! let projection = Projection::Perspective { fov_y: 1.0 };
//! let camera = Camera::look_at_rh([0.0, 4.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0], projection)?;
//!
//! let mut plain = Buffers::new(Size::new(97, 61), Outputs::ALL)?;
//! let mut fast = plain.clone();
//! reference::render(&scene, &camera, &mut plain)?;
//! Renderer::new().render(&scene, &camera, &mut fast)?;
//! fast.matches(&plain)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod color;
mod deferred;
pub(crate) mod film;
mod geometry;
pub(crate) mod occlusion;
mod raster;
mod samples;
mod shadow;
mod stacks;
mod texture;

use self::geometry::{Triangle, for_each_triangle};
use self::raster::Framebuffer;
use self::samples::Samples;
use self::shadow::ShadowMap;
use self::stacks::Stack;
use crate::lanes::Simd;
use crate::pool::Pool;
use crate::rule::{LensTable, Screen, Uniforms};
use crate::{
    Camera, DrawList, Outputs, Result, Scene, Shadows, Size, Target, with_default_float_mode,
};

/// Draws `scene` into `target`, as [`Renderer::render`](crate::Renderer::render) must.
pub fn render<'a>(scene: &Scene, camera: &Camera, target: impl Into<Target<'a>>) -> Result<()> {
    with_default_float_mode(|| {
        let mut target = target.into();
        let outputs = target.outputs()?;
        let uniforms = Uniforms::new(scene, camera, target.size)?;
        let map = ShadowMap::new(scene, &uniforms)?;
        let planes = planes(camera, &uniforms, outputs)?;

        let mut framebuffer = Framebuffer::new(uniforms.screen, scene.shading);
        if outputs.intersects(Outputs::COLORS) && scene.needs().blending {
            framebuffer.stacks = Some(vec![Stack::default(); framebuffer.pixels.len()]);
        }
        for (uniforms, samples) in &planes {
            for_each_triangle(scene, uniforms, scene.shadows, map.as_ref(), |triangle| {
                framebuffer.draw(triangle, samples, Some(uniforms));
            });
            if let (Shadows::Pixel, Some(map)) = (scene.shadows, &map) {
                map.shade_pixels(uniforms, samples, &mut framebuffer);
            }
        }
        framebuffer.write(&mut target);
        for (uniforms, samples) in &planes {
            deferred::write(scene, uniforms, samples, &framebuffer, &mut target);
        }
        if outputs.intersects(Outputs::COLORS) {
            let shadows = map.as_ref().filter(|_| scene.shadows == Shadows::Pixel);
            stacks::write(scene, &planes, shadows, &framebuffer, &mut target);
        }
        target.apply_conventions();
        Ok(())
    })
}

/// Each plane that the frame is drawn on, with the samples that lie on it.
fn planes(
    camera: &Camera,
    uniforms: &Uniforms,
    outputs: Outputs,
) -> Result<Vec<(Uniforms, Samples)>> {
    let size = uniforms.screen.size;
    if !LensTable::is_needed(camera) {
        return Ok(vec![(*uniforms, Samples::Centers(size))]);
    }
    let table = LensTable::new(Simd::PORTABLE, &mut Pool::new(1), camera, size)?;
    table.check(camera, outputs)?;
    let planes = table.planes.iter();
    Ok(planes.map(|it| (uniforms.on_plane(camera, it), Samples::of_lens(it, size))).collect())
}

/// Fills `list`, as [`Renderer::draw_list`](crate::Renderer::draw_list) must.
pub fn draw_list(scene: &Scene, camera: &Camera, size: Size, list: &mut DrawList) -> Result<()> {
    fill_list(scene, camera, size, false, list)
}

/// Fills `list`, as [`Renderer::draw_list_in_color`](crate::Renderer::draw_list_in_color) must.
pub fn draw_list_in_color(
    scene: &Scene,
    camera: &Camera,
    size: Size,
    list: &mut DrawList,
) -> Result<()> {
    fill_list(scene, camera, size, true, list)
}

fn fill_list(
    scene: &Scene,
    camera: &Camera,
    size: Size,
    in_color: bool,
    list: &mut DrawList,
) -> Result<()> {
    with_default_float_mode(|| {
        let uniforms = Uniforms::for_list(scene, camera, size)?;
        let map = ShadowMap::new(scene, &uniforms)?;

        list.reset(size, uniforms.screen.kind, scene.shading);
        for_each_triangle(scene, &uniforms, Shadows::Face, map.as_ref(), |triangle| {
            list.push_unchecked(triangle.drawn);
            if in_color {
                let color = color::listed(triangle.source, triangle.drawn.luma);
                list.columns[DrawList::COLOR].push(u32::from_ne_bytes(color));
            }
        });
        Ok(())
    })
}

/// Draws `list` into `target`, as [`Renderer::rasterize`](crate::Renderer::rasterize) must.
pub fn rasterize<'a>(list: &DrawList, target: impl Into<Target<'a>>) -> Result<()> {
    with_default_float_mode(|| {
        let mut target = target.into();
        list.check_target(&target)?;

        let samples = Samples::Centers(list.size());
        let mut framebuffer =
            Framebuffer::new(Screen::new(list.size(), list.kind())?, list.shading());
        for drawn in list.iter() {
            framebuffer.draw(&Triangle::listed(drawn), &samples, None);
        }
        framebuffer.write(&mut target);
        target.apply_conventions();
        Ok(())
    })
}

/// The lesser of two numbers, and `b` if they are equal or unordered, as `minps` has it.
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The greater of two numbers, and `b` if they are equal or unordered, as `maxps` has it.
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]
}

pub(crate) fn transform(rows: &[[f32; 4]; 3], point: [f32; 3]) -> [f32; 3] {
    rows.map(|[x, y, z, offset]| dot([x, y, z], point) + offset)
}

/// `vector` at length `length`, or zero if it is too short to have a direction.
fn scaled_to(length: f32, vector: [f32; 3]) -> [f32; 3] {
    let square = dot(vector, vector);
    if square > 0.0 { vector.map(|value| value * (length / square.sqrt())) } else { [0.0; 3] }
}
