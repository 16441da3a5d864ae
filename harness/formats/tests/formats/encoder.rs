use std::path::Path;

use trilane::{Buffers, EMPTY_DEPTH, Outputs, Shading, Size};
use trilane_formats::{DepthRange, Encoder, Format, Layer, Result};

use crate::common::*;

const DEPTH: Layer = Layer::Depth { scale: 1000.0, empty: 0.0 };

/// A wall at this depth, which fills the top half of the picture.
fn upper_wall(d: f64) -> Buffers {
    let text =
        format!("v -{d} -{d} {d}\nv {d} -{d} {d}\nv {d} 0 {d}\nv -{d} 0 {d}\nf 1 1\nf 1 2 3 4\n");
    render(parse(text, Format::Obj), &small_camera(8.0), Shading::Flat)
}

fn halves<T: Clone>(top: T, bottom: T) -> Vec<T> {
    [vec![top; 32], vec![bottom; 32]].concat()
}

fn encode(layer: Layer, name: &str, frames: &[Buffers]) -> Result<Vec<u8>> {
    let (encoder, mut file) = (Encoder::new(layer, Path::new(name))?, Vec::new());
    let count = Some(frames.len()).filter(|&count| count > 1);
    encoder.write_header(&mut file, Size::new(8, 8), count)?;
    frames.iter().try_for_each(|frame| encoder.write_frame(&mut file, frame))?;
    Ok(file)
}

fn npy_values<T: bytemuck::Pod>(file: &[u8], descr: &str, shape: &str) -> Vec<T> {
    let header = String::from_utf8_lossy(&file[..128]);
    assert!(header.contains(descr) && header.contains(shape), "{header}");
    bytemuck::pod_collect_to_vec(&file[128..])
}

fn png_bytes(file: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut bytes).unwrap().color_type, png::ColorType::Grayscale);
    bytes
}

#[test]
fn npy_holds_each_layer_top_row_first() {
    let file = |layer| encode(layer, "a.NPY", &[upper_wall(2.0)]).unwrap();
    assert_eq!(npy_values::<f32>(&file(DEPTH), "<f4", "(8, 8)"), halves(2.0, 0.0));
    let far = Layer::Depth { scale: 1.0, empty: f32::INFINITY };
    assert_eq!(npy_values::<f32>(&file(far), "<f4", "(8, 8)"), halves(2.0, f32::INFINITY));
    assert_eq!(npy_values::<i32>(&file(Layer::FaceIds), "<i4", "(8, 8)"), halves(1, -1));
    assert_eq!(npy_values::<i32>(&file(Layer::ObjectIds), "<i4", "(8, 8)"), halves(0, -1));
    assert_eq!(npy_values::<u8>(&file(Layer::Mask), "|b1", "(8, 8)"), halves(1, 0));
}

#[test]
fn frames_stack_in_an_npy_and_nowhere_else() {
    let frames = [upper_wall(2.0), upper_wall(4.0)];
    let expected = [halves(2.0, 0.0), halves(4.0, 0.0)].concat();
    assert_eq!(
        npy_values::<f32>(&encode(DEPTH, "-", &frames).unwrap(), "<f4", "(2, 8, 8)"),
        expected
    );
    assert_fails(encode(DEPTH, "a.pfm", &frames), "a.pfm: this format holds one frame");
}

#[test]
fn normals_are_in_opencvs_axes() {
    let floor = parse("v -99 1 0\nv 99 1 0\nv 0 1 99\nf 1 2 3\n", Format::Obj);
    let file = encode(Layer::Normals, "a.npy", &[render(floor, &small_camera(8.0), Shading::Flat)]);
    let normals = npy_values::<[f32; 3]>(&file.unwrap(), "<f4", "(8, 8, 3)");
    assert_eq!(normals, halves([0.0; 3], [0.0, -1.0, 0.0]));
}

#[test]
fn pfm_is_little_endian_and_bottom_row_first() {
    let file = encode(DEPTH, "a.pfm", &[upper_wall(2.0)]).unwrap();
    let rows = halves(0.0_f32.to_le_bytes(), 2.0_f32.to_le_bytes());
    assert_eq!(file, [b"Pf\n8 8\n-1.0\n", rows.as_flattened()].concat());
}

#[test]
fn a_depth_png_rounds_and_never_wraps() {
    let file = |depth| encode(DEPTH, "a.png", &[upper_wall(depth)]);
    for (depth, stored) in [(1.2346, 1235_u16), (65.535, 65535)] {
        assert_eq!(png_bytes(&file(depth).unwrap()), halves(stored.to_be_bytes(), [0, 0]).concat());
    }
    assert_fails(file(70.0), "more than the 65535");
    assert_fails(file(0.0001), "rounds to 0, which marks empty pixels");
}

#[test]
fn masks_and_depth_pictures_are_8_bit_pngs() {
    let pixels = |layer, depth| png_bytes(&encode(layer, "a.png", &[upper_wall(depth)]).unwrap());
    assert_eq!(pixels(Layer::Mask, 2.0), halves(255, 0));
    for (depth, shade) in [(1.0, 255), (2.0, 255), (3.0, 153), (4.0, 51), (8.0, 51)] {
        assert_eq!(
            pixels(Layer::DepthPicture(DepthRange { near: 2.0, far: 4.0 }), depth),
            halves(shade, 0)
        );
    }
}

#[test]
fn a_depth_range_passes_over_empty_pixels_and_far_specks() {
    let depths = [2.0, 3.0, EMPTY_DEPTH].repeat(100).into_iter().chain([1e6]);
    assert_eq!(DepthRange::of(depths), Some(DepthRange { near: 2.0, far: 3.0 }));
    assert_eq!(DepthRange::of([EMPTY_DEPTH]), None);
    assert_eq!(DepthRange::of([5.0]).unwrap().luma(5.0), 1.0);
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let new = |layer, name| Encoder::new(layer, Path::new(name));
    assert_fails(new(Layer::FaceIds, "a.png"), "a.png: this output can be written only as .npy");
    assert_fails(new(DEPTH, "a.exr"), ".npy or .png or .pfm");
    assert_fails(new(Layer::Depth { scale: 0.0, empty: 0.0 }, "a.png"), "scale must be");
    assert_fails(new(Layer::Depth { scale: 1.0, empty: -1.0 }, "a.png"), "empty depth must be");
    let luma_only = Buffers::new(Size::new(8, 8), Outputs::LUMA).unwrap();
    assert_fails(encode(DEPTH, "a.npy", &[luma_only]), "rendered without");
}

#[test]
fn every_layer_of_the_table_is_written_with_its_channels() {
    for &layer in trilane::layers::Layer::ALL {
        let file = encode(Layer::Table(layer), "a.npy", &[upper_wall(2.0)]).unwrap();
        let shape = match layer.channels() {
            1 => "(8, 8)".to_owned(),
            channels => format!("(8, 8, {channels})"),
        };
        let size = format!("{}', 'fortran", layer.element().size());
        assert_eq!(npy_values::<u8>(&file, &size, &shape).len(), 64 * layer.pixel_size());
    }
    let file = |layer| encode(layer, "a.npy", &[upper_wall(2.0)]).unwrap();
    assert_eq!(file(Layer::Table(trilane::layers::Layer::Depth)), file(DEPTH));
}
