//! Colours, textures and alpha for generated meshes.

use std::sync::Arc;

use super::dice::Dice;
use crate::{
    Alpha, Appearance, Attribute, Filter, Material, Mesh, Sampler, Size, Texture, TextureMap, Wrap,
};

/// Any appearance that suits `mesh`. Half of them have no alpha.
pub(super) fn appearance(dice: &mut Dice, mesh: &Mesh) -> Appearance {
    let (texture, has_alpha) = (Arc::new(texture(dice)), dice.one_in(2));
    let count = dice.pick(&[0, 1, 1, 1, 2, 5]);
    let materials = Vec::from_iter((0..count).map(|_| material(dice, &texture, has_alpha)));
    let indices = |dice: &mut Dice| {
        Vec::from_iter(mesh.triangles().iter().map(|_| dice.below(materials.len()) as u32))
    };
    let mut coordinates = || {
        let reach = dice.pick(&[0.01, 0.3, 1.0, 1.0, 4.0, 1e4, 1e37]);
        let value = |dice: &mut Dice| [(); 2].map(|()| odd_or(dice, -reach, reach));
        (!dice.one_in(6)).then(|| attribute(dice, mesh, value))
    };
    let coordinates = [coordinates(), coordinates()];
    let color = |dice: &mut Dice| [(); 4].map(|()| odd_or(dice, -0.1, 1.2));
    Appearance {
        colors: dice.one_in(2).then(|| attribute(dice, mesh, color)),
        coordinates,
        triangle_materials: (count > 1).then(|| indices(dice)),
        materials,
    }
}

fn attribute<T>(dice: &mut Dice, mesh: &Mesh, value: impl Fn(&mut Dice) -> T) -> Attribute<T> {
    if dice.one_in(2) {
        Attribute::PerVertex(mesh.positions().iter().map(|_| value(dice)).collect())
    } else {
        Attribute::PerCorner(mesh.triangles().iter().map(|it| it.map(|_| value(dice))).collect())
    }
}

fn odd_or(dice: &mut Dice, low: f64, high: f64) -> f32 {
    match dice.one_in(16) {
        true => dice.pick(&[0.0, -0.0, 0.5, 1.0, -1e-9, f32::NAN, f32::INFINITY]),
        false => dice.between(low, high) as f32,
    }
}

fn material(dice: &mut Dice, texture: &Arc<Texture>, has_alpha: bool) -> Material {
    let factor = |dice: &mut Dice| {
        let any = dice.between(0.0, 1.0) as f32;
        dice.pick(&[any, any, any, 1.0, 1.0, 1.0, 0.0, 0.002, 3.0, -1.0])
    };
    let (cutoff, emits) = (dice.pick(&[0.0, 0.1, 0.5, 0.5, 1.0]), dice.one_in(3));
    let alphas = [Alpha::Opaque, Alpha::Mask { cutoff }, Alpha::Blend];
    Material {
        base_factor: [(); 4].map(|()| factor(dice)),
        base_texture: (!dice.one_in(3)).then(|| map(dice, texture)),
        emissive_factor: [(); 3].map(|()| if emits { factor(dice) } else { 0.0 }),
        emissive_texture: dice.one_in(2).then(|| map(dice, texture)),
        unlit: dice.one_in(6),
        alpha: if has_alpha { dice.pick(&alphas) } else { Alpha::Opaque },
    }
}

fn map(dice: &mut Dice, texture: &Arc<Texture>) -> TextureMap {
    let [magnify, minify, mipmap] =
        [(); 3].map(|()| dice.pick(&[Filter::Nearest, Filter::Linear, Filter::Linear]));
    let wrap = [(); 2].map(|()| dice.pick(&[Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]));
    let mut map = TextureMap::new(Arc::clone(texture));
    map.sampler = Sampler { magnify, minify, mipmap: (!dice.one_in(4)).then_some(mipmap), wrap };
    map.coordinate_set = dice.below(2);
    if dice.one_in(3) {
        map.transform = [(); 2].map(|()| (dice.vector() * 20.0).as_vec3().to_array());
    }
    map
}

/// Noise of any size, often with runs of black or of white.
fn texture(dice: &mut Dice) -> Texture {
    let [width, height] = [(); 2].map(|()| dice.pick(&[1, 2, 3, 4, 7, 16, 21, 32]));
    let (channels, plain) = (dice.pick(&[1, 2, 3, 4, 4, 4]), dice.pick(&[0, 255]));
    let (count, rarity) = ((width * height) as usize * channels, dice.pick(&[1, 1, 2, 50]));
    let bytes = (0..count).map(|_| if dice.one_in(rarity) { dice.below(256) as u8 } else { plain });
    Texture::new(Size::new(width, height), channels, &Vec::from_iter(bytes)).expect("a valid image")
}
