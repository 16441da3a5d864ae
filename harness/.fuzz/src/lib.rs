//! What must hold of a reader, whatever bytes it is given.

use std::path::{Component, Path};

use tempfile::TempDir;
use trilane::glam::DAffine3;
use trilane::lens::CameraModel;
use trilane::{DrawList, Engine, Object, Renderer, Scene, Size, primitives};
use trilane_formats::{
    CameraOptions, Cameras, Error, ErrorKind, Format, MaterialDetail, Model, ModelOptions,
};

/// Preparing more than this takes time that is better spent on other inputs.
const MOST_TRIANGLES: u64 = 2000;

/// A model is refused in one line, or else the kernel takes it, with the counts that it states.
pub fn check_model(bytes: &[u8], format: impl Into<Option<Format>>) {
    let mut options = ModelOptions { format: format.into(), ..Default::default() };
    options.materials = MaterialDetail::Color;
    let strict = Model::parse_with(bytes, &options).err();
    options.salvage = true;
    let model = match Model::parse_with(bytes, &options) {
        Ok(model) => model,
        Err(error) => return check_message(&error),
    };
    assert!(!model.warnings().concat().contains(char::is_control));
    assert_eq!(strict.map(|error| error.kind()), model.salvaged().map(|_| ErrorKind::Salvageable));
    let (triangles, non_finite) = (model.triangle_count(), model.non_finite_triangles());
    assert!((1..=triangles).contains(&model.face_count()));
    if triangles > MOST_TRIANGLES {
        return;
    }
    let bounds = model.bounds();
    assert!(bounds.is_none() || non_finite < triangles);
    assert!(bounds.is_none_or(|bounds| bounds.min.is_finite() && bounds.max.is_finite()));

    let objects = model.into_objects(0, DAffine3::IDENTITY).unwrap();
    assert!(objects.iter().all(|object| object.transform.is_finite()));
    let dropped: usize = objects.iter().map(|object| object.mesh.non_finite_triangles()).sum();
    // A face with no area may lie beyond the range of `f32`, since it bounds nothing.
    assert!(dropped as u64 >= non_finite);
    assert_eq!(Scene::new(objects).triangle_count(), triangles);
}

/// Checks a GLB of these two chunks, whose lengths are then right.
pub fn check_glb(json: &[u8], buffer: &[u8]) {
    let chunk =
        |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", json), chunk(b"BIN\0", buffer)].concat();
    let length = (12 + chunks.len() as u32).to_le_bytes();
    check_model(&[b"glTF\x02\0\0\0", &length[..], &chunks].concat(), Format::Gltf);
}

/// Checks a file of one mesh, from parts of its JSON. View 0 is the whole `buffer`.
pub fn check_stream(primitive: &str, more_views: &str, rest: &str, buffer: &[u8]) {
    let json = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{{ "mesh": 0 }}], "buffers": [{{}}, {{}}],
        "meshes": [{{ "primitives": [{primitive}] }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": {} }} {more_views}], {rest} }}"#,
        buffer.len()
    );
    check_glb(json.as_bytes(), buffer);
}

/// Camera files are refused in one line, or else the kernel takes the views that have no fault.
pub fn check_cameras(files: &[(&str, &[u8])], original_world: bool) {
    thread_local!(static FOLDER: TempDir = TempDir::new().unwrap());
    let path = |name: &str| FOLDER.with(|folder| folder.path().join(name));
    files.iter().for_each(|(name, bytes)| std::fs::write(path(name), bytes).unwrap());
    let options =
        CameraOptions { size: Some(Size::new(8, 6)), original_world, ..Default::default() };
    let cameras = match Cameras::open(path(files[0].0), &options) {
        Ok(cameras) => cameras,
        Err(error) => return check_message(&error),
    };
    let cube = Scene::new([Object::new(primitives::cube(1.0).unwrap())]);
    let (empty, mut list) = (Scene::default(), DrawList::default());
    let mut renderer = Renderer::with(Engine::best(), 1).unwrap();
    for view in cameras.views {
        assert_eq!(Path::new(&view.name).file_name(), Some(view.name.as_ref()));
        assert!(view.path.components().all(|part| matches!(part, Component::Normal(_))));
        let straight = view.camera.with_model(CameraModel::Pinhole);
        let mut draw = |scene| renderer.draw_list(scene, &straight, view.size, &mut list);
        assert_eq!(draw(&empty).is_ok(), view.fault.is_none());
        // The cube may be refused for being too far away, but not with a panic.
        _ = draw(&cube);
    }
}

/// Splits an input that stands for two files.
pub fn two_files(bytes: &[u8]) -> (&[u8], &[u8]) {
    const SEPARATOR: &[u8] = b"~~~~";
    let at = bytes.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
    at.map_or((bytes, &[]), |at| (&bytes[..at], &bytes[at + SEPARATOR.len()..]))
}

fn check_message(error: &Error) {
    assert!(!error.to_string().contains(char::is_control));
}
