//! Decoding textures, and the limits on them.

use jpeg_encoder::SamplingFactor;
use serde_json::json;
use trilane_formats::{MaterialDetail, Model};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::common::*;
use crate::materials::textured;

fn any_png(size: [u32; 2], color: png::ColorType, depth: png::BitDepth, data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == png::ColorType::Indexed {
        encoder.set_palette(&[9, 8, 7][..]);
        encoder.set_trns(&[6][..]);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

/// One row of texels.
pub(crate) fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let size = [texels.len() as u32, 1];
    any_png(size, png::ColorType::Rgba, png::BitDepth::Eight, texels.as_flattened())
}

fn webp(texels: &[[u8; 4]]) -> Vec<u8> {
    let (mut file, color) = (Vec::new(), image_webp::ColorType::Rgba8);
    let encoder = image_webp::WebPEncoder::new(&mut file);
    encoder.encode(texels.as_flattened(), texels.len() as u32, 1, color).unwrap();
    file
}

/// Noise of full contrast, which drives the decoder's arithmetic to its ends.
fn noisy_jpeg([width, height]: [u16; 2], sampling: SamplingFactor, progressive: bool) -> Vec<u8> {
    let noise = |i: u32| (i.wrapping_mul(i).wrapping_mul(0x9e37_79b1) >> 22).min(511) as u8;
    let data = Vec::from_iter((0..3 * u32::from(width) * u32::from(height)).map(noise));
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 80);
    encoder.set_sampling_factor(sampling);
    encoder.set_progressive(progressive);
    encoder.encode(&data, width, height, jpeg_encoder::ColorType::Rgb).unwrap();
    file
}

pub(crate) fn jpeg() -> Vec<u8> {
    noisy_jpeg([8, 8], SamplingFactor::F_1_1, false)
}

fn texels(image: &[u8]) -> Vec<[u8; 4]> {
    let model = in_color(textured(image).glb());
    assert_eq!(model.warnings(), [""; 0]);
    let map = appearance(model).materials[0].base_texture.clone().unwrap();
    map.texture.rows().flatten().copied().collect()
}

#[test]
fn every_kind_of_png_and_webp_gives_its_texels() {
    use png::{BitDepth::*, ColorType::*};
    let two = [[1, 2, 3, 4], [5, 6, 7, 255]];
    assert_eq!(texels(&png(&two)), two);
    assert_eq!(texels(&webp(&two)), two);
    assert_eq!(texels(&any_png([1, 1], Indexed, One, &[0])), [[9, 8, 7, 6]]);
    assert_eq!(texels(&any_png([1, 1], Grayscale, Two, &[0x40])), [[85, 85, 85, 255]]);
    assert_eq!(texels(&any_png([1, 1], GrayscaleAlpha, Sixteen, &[1, 1, 2, 2])), [[1, 1, 1, 2]]);
}

#[test]
fn a_jpeg_has_the_texels_that_the_scalar_decoder_gives() {
    use SamplingFactor::*;
    for sampling in [F_1_1, F_2_1, F_1_2, F_2_2, F_4_1] {
        for (size, progressive) in [([128, 64], false), ([131, 77], false), ([67, 35], true)] {
            let file = noisy_jpeg(size, sampling, progressive);
            let options = DecoderOptions::default().set_use_unsafe(false);
            let scalar = JpegDecoder::new_with_options(ZCursor::new(&file), options).decode();
            let ours = Vec::from_iter(texels(&file).into_iter().flat_map(|[r, g, b, _]| [r, g, b]));
            assert!(ours == scalar.unwrap(), "{sampling:?} at {size:?}");
        }
    }
}

#[test]
fn a_truncated_image_is_named_unless_its_texels_are_whole() {
    let two = [[1, 2, 3, 4], [5, 6, 7, 255]];
    for file in [png(&two), webp(&two), noisy_jpeg([24, 24], SamplingFactor::F_2_2, false)] {
        let whole = texels(&file);
        for length in 0..file.len() {
            let model = in_color(textured(&file[..length]).glb());
            match model.warnings() {
                [] => assert!(texels(&file[..length]) == whole, "{length} of {}", file.len()),
                named => assert!(named[0].starts_with("image 0 is left out: it is"), "{named:?}"),
            }
        }
    }
}

#[test]
fn an_image_is_refused_by_its_header() {
    let claiming = |width: u16, height: u16| {
        let mut file = jpeg();
        let frame = file.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        file[frame + 5..][..4]
            .copy_from_slice([height, width].map(u16::to_be_bytes).as_flattened());
        in_color(textured(&file).glb()).warnings().concat()
    };
    assert!(claiming(16385, 1).contains("16384"), "{}", claiming(16385, 1));
    assert!(claiming(16384, 16384).contains("far more texels than their files could hold"));
}

#[test]
fn an_image_is_decoded_once_and_alike_on_any_number_of_threads() {
    let mut gltf = textured(&jpeg());
    let view = gltf.view(&png(&[[1, 2, 3, 4]]));
    gltf.push("images", json!({ "bufferView": view }));
    gltf.push("textures", json!({ "source": 1 }));
    let glowing = json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 0 },
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 1 } } });
    gltf.push("materials", glowing);
    let second = gltf.with("meshes/0/primitives/0/material", json!(1)).primitive().clone();
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(second);
    let [one, many] = [1, 4].map(|threads| {
        let mut options = reading(MaterialDetail::Color);
        options.threads = Some(threads);
        appearance(Model::parse_with(&gltf.glb(), &options).unwrap())
    });
    assert_eq!(one, many);
    let [base, emissive] = [&many.materials[0].base_texture, &many.materials[1].emissive_texture]
        .map(|map| std::sync::Arc::as_ptr(&map.as_ref().unwrap().texture));
    assert_eq!(base, emissive);
}
