//! Coloured objects, and what they should look like, in `f64` and from glTF's own definitions.

use trilane::*;

use super::rays::Hit;
use super::{noise, wall};

pub(crate) fn with_appearance(object: Object, appearance: Appearance) -> Object {
    let mesh = Mesh::clone(&object.mesh).with_appearance(appearance).unwrap();
    Object::new(mesh).with_transform(object.transform)
}

/// A quad with `material`, whose texture coordinates run from `least` to `most` each way.
pub(crate) fn covered_in(quad: Object, material: Material, [least, most]: [f32; 2]) -> Object {
    let mut appearance = Appearance::new(material);
    let corners = vec![[least, least], [most, least], [most, most], [least, most]];
    appearance.coordinates[0] = Some(Attribute::PerVertex(corners));
    with_appearance(quad, appearance)
}

/// A wall that fills the small camera's view, over which the coordinates run from 0 to 1.
pub(crate) fn screen(distance: f32, material: Material) -> Object {
    covered_in(wall(distance), material, [-0.5, 1.5])
}

pub(crate) fn texture_of(size: Size, texel: impl Fn(u32, u32) -> [u8; 4]) -> TextureMap {
    let texels = (0..size.width * size.height).map(|at| texel(at % size.width, at / size.width));
    TextureMap::new(Texture::new(size, 4, Vec::from_iter(texels).as_flattened()).unwrap())
}

/// Random texels, filtered without mip levels.
pub(crate) fn noisy(seed: usize) -> TextureMap {
    let byte = |at: u32| (noise(1000 * seed + at as usize) * 256.0) as u8;
    let mut map =
        texture_of(Size::new(5, 4), |x, y| [0, 1, 2, 3].map(|k| byte(20 * y + 4 * x + k)));
    map.sampler.mipmap = None;
    map
}

pub(crate) fn textured(map: TextureMap, alpha: Alpha) -> Material {
    let mut material = Material::default();
    (material.base_texture, material.alpha) = (Some(map), alpha);
    material
}

/// Each of `scene`'s meshes with random coordinates and colours, under its own noisy texture.
pub(crate) fn dapple(mut scene: Scene, alpha: Alpha) -> Scene {
    for (index, object) in scene.objects.iter_mut().enumerate() {
        let mut map = noisy(index);
        map.transform = [[0.9, 0.3, 0.1], [-0.2, 1.1, 0.4]];
        let mut material = textured(map, alpha);
        material.base_factor = [0.9, 1.0, 0.7, 1.0];
        let (mut appearance, positions) = (Appearance::new(material), object.mesh.positions());
        let slant = positions.iter().map(|[x, y, z]| [0.6 * x + 0.2 * y, 0.5 * z - 0.4 * y]);
        appearance.coordinates[0] = Some(Attribute::PerVertex(slant.collect()));
        let color = |at| [0, 1, 2, 3].map(|k| 0.7 + 0.3 * noise(4 * at + k) as f32);
        appearance.colors = Some(Attribute::PerVertex((0..positions.len()).map(color).collect()));
        let mesh = Mesh::new(positions, object.mesh.triangles()).unwrap();
        object.mesh = mesh.with_appearance(appearance).unwrap().into();
    }
    scene
}

/// The linear albedo and the alpha at a hit on a [`dapple`]d scene.
pub(crate) fn albedo_at(scene: &Scene, hit: &Hit) -> [f64; 4] {
    let mesh = &scene.objects[hit.object as usize].mesh;
    let (appearance, vertices) = (mesh.appearance(), mesh.triangles()[hit.face as usize]);
    let mix = |value: &dyn Fn(usize) -> f32| {
        (0..3).map(|k| hit.weights[k] * f64::from(value(vertices[k] as usize))).sum::<f64>()
    };
    let material = &appearance.materials[0];
    let map = material.base_texture.as_ref().unwrap();
    let [u, v] =
        [0, 1].map(|k| mix(&|at| appearance.coordinates[0].as_ref().unwrap().values()[at][k]));
    let [u, v] = map.transform.map(|row| row.map(f64::from)).map(|[a, b, c]| a * u + b * v + c);

    let rows = Vec::from_iter(map.texture.rows());
    let (x, y) = (u * rows[0].len() as f64 - 0.5, v * rows.len() as f64 - 0.5);
    [0, 1, 2, 3].map(|k| {
        let texel = |right: f64, down: f64| {
            let row = rows[(y.floor() + down).rem_euclid(rows.len() as f64) as usize];
            let byte = row[(x.floor() + right).rem_euclid(row.len() as f64) as usize][k];
            let value =
                if k == 3 { f64::from(byte) / 255.0 } else { srgb::decode_byte(byte).into() };
            value * (1.0 - (x - x.floor() - right).abs()) * (1.0 - (y - y.floor() - down).abs())
        };
        let filtered = texel(0.0, 0.0) + texel(1.0, 0.0) + texel(0.0, 1.0) + texel(1.0, 1.0);
        let color = mix(&|at| appearance.colors.as_ref().unwrap().values()[at][k]);
        f64::from(material.base_factor[k]) * color * filtered
    })
}

/// From linear light to sRGB, from 0 to 255.
pub(crate) fn encode(light: f64) -> f64 {
    255.0
        * if light <= 0.0031308 {
            12.92 * light
        } else {
            1.055 * libm::pow(light, 1.0 / 2.4) - 0.055
        }
}

/// A camera with its ray at each pixel: a plain one, and one with a strong barrel.
pub(crate) fn plain_and_barrel(size: Size) -> [(Camera, Vec<glam::DVec3>); 2] {
    let plain = super::pinhole(0.8 * f64::from(size.width), size);
    [0.0, -0.15].map(|k| {
        let Intrinsics { fx, cx, cy, .. } = plain.intrinsics(size);
        let ray = |pixel: u32| {
            let (x, y) = (f64::from(pixel % size.width) + 0.5, f64::from(pixel / size.width) + 0.5);
            let seen = glam::DVec2::new(x - cx, cy - y) / fx;
            (0..100).fold(seen, |ray, _| seen / (1.0 + k * ray.length_squared())).extend(1.0)
        };
        let barrel = lens::Distortion { radial: [k, 0.0, 0.0, 0.0], ..Default::default() };
        let camera = if k == 0.0 { plain } else { plain.with_model(barrel) };
        (camera, (0..size.width * size.height).map(ray).collect())
    })
}
