//! What the tests share.

use std::path::PathBuf;

use tempfile::TempDir;
use trilane::glam::{DAffine3, DVec3, Vec3};
use trilane::{
    Appearance, Buffers, Camera, Intrinsics, Object, Outputs, Projection, Scene, Shading, Size,
};
use trilane_formats::{Format, MaterialDetail, Model, ModelOptions, Result};

pub(crate) type Triangle = [[f64; 3]; 3];

pub(crate) const T: Triangle = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

pub(crate) const WHITE: [f32; 4] = [1.0; 4];
pub(crate) const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
pub(crate) const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
pub(crate) const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

pub(crate) fn parse(bytes: impl AsRef<[u8]>, format: Format) -> Model {
    Model::parse(bytes.as_ref(), format).unwrap_or_else(|error| panic!("{error}"))
}

pub(crate) fn objects(model: Model) -> Vec<Object> {
    model.into_objects(0, DAffine3::IDENTITY).unwrap()
}

/// Every triangle, in the world's coordinates.
pub(crate) fn triangles(model: Model) -> Vec<Triangle> {
    let mut all = Vec::new();
    for Object { mesh, transform, .. } in objects(model) {
        let corner = |i: u32| Vec3::from(mesh.positions()[i as usize]).as_dvec3();
        let place = |i| transform.transform_point3(corner(i)).to_array();
        all.extend(mesh.triangles().iter().map(|triangle| triangle.map(place)));
    }
    all
}

pub(crate) fn reading(materials: MaterialDetail) -> ModelOptions {
    ModelOptions { materials, ..ModelOptions::default() }
}

pub(crate) fn in_color(bytes: impl AsRef<[u8]>) -> Model {
    let model = Model::parse_with(bytes.as_ref(), &reading(MaterialDetail::Color));
    model.unwrap_or_else(|error| panic!("{error}"))
}

/// That of the first object.
pub(crate) fn appearance(model: Model) -> Appearance {
    objects(model)[0].mesh.appearance().clone()
}

/// The base factor of every triangle.
pub(crate) fn factors(model: Model) -> Vec<[f32; 4]> {
    let of = |Object { mesh, .. }| {
        let Appearance { materials, triangle_materials, .. } = mesh.appearance();
        let index = |i: usize| triangle_materials.as_ref().map_or(0, |all| all[i] as usize);
        let factor = |i| materials.get(index(i)).map_or(WHITE, |material| material.base_factor);
        Vec::from_iter((0..mesh.triangles().len()).map(factor))
    };
    objects(model).into_iter().flat_map(of).collect()
}

/// The face id of every triangle.
pub(crate) fn faces(model: Model) -> Vec<u32> {
    let of = |object: Object| (0..object.mesh.triangles().len()).map(move |i| object.mesh.face(i));
    objects(model).into_iter().flat_map(of).collect()
}

/// Twice the area, along the front's normal.
pub(crate) fn area_vector(triangle: &Triangle) -> DVec3 {
    let [a, b, c] = triangle.map(DVec3::from);
    (b - a).cross(c - a)
}

#[track_caller]
pub(crate) fn assert_fails<T>(result: Result<T>, words: &str) {
    let Err(error) = result else { panic!("expected an error with {words:?}") };
    assert!(error.to_string().contains(words), "expected {words:?} in: {error}");
}

#[track_caller]
pub(crate) fn assert_refused(bytes: impl AsRef<[u8]>, format: Format, words: &str) {
    assert_fails(Model::parse(bytes.as_ref(), format), words);
}

/// The same text, as other editors and systems save it.
pub(crate) fn resaved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "\r\r\n"),
        text.replace('\n', " \t\n"),
        text.replace('\n', "\n\n"),
        text.replace('\n', "\n  "),
        text.replace(' ', "\t"),
        text.replace(' ', "   "),
        text.trim_end().to_owned(),
        format!("\u{feff}{text}"),
        format!("\n{text}\n\n"),
        format!("{text}\x1a"),
    ];
    let wide = [u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16().flat_map(order).collect());
    texts.into_iter().map(String::into_bytes).chain(wide).collect()
}

#[track_caller]
pub(crate) fn assert_same_when_resaved(text: &str, format: Format) {
    let clean = triangles(parse(text, format));
    let upper_case = (format != Format::Gltf).then(|| text.to_uppercase().into_bytes());
    for other in resaved(text).into_iter().chain(upper_case) {
        assert_eq!(triangles(parse(&other, format)), clean, "{}", other.escape_ascii());
    }
}

/// An 8 x 8 camera at the origin, with x right, y down and z forward.
pub(crate) fn small_camera(focal_length: f64) -> Camera {
    let (fx, fy) = (focal_length, focal_length);
    let intrinsics = Intrinsics { fx, fy, cx: 4.0, cy: 4.0, size: Size::new(8, 8) };
    Camera::from_opencv(DAffine3::IDENTITY, Projection::Pinhole(intrinsics))
}

pub(crate) fn render(model: Model, camera: &Camera, shading: Shading) -> Buffers {
    let mut scene = Scene::new(objects(model));
    scene.shading = shading;
    let mut buffers = Buffers::new(Size::new(8, 8), Outputs::ALL).unwrap();
    trilane::reference::render(&scene, camera, &mut buffers).unwrap();
    buffers
}

/// The normal at the centre of a smooth-shaded picture, in the model's axes.
pub(crate) fn smooth_normal(model: Model) -> DVec3 {
    let (eye, target) = (DVec3::new(0.25, 0.25, 5.0), DVec3::new(0.25, 0.25, 0.0));
    let camera =
        Camera::look_at_rh(eye, target, DVec3::Y, Projection::Orthographic { height: 0.25 });
    let [x, y, z] = render(model, &camera.unwrap(), Shading::Smooth).normals()[4 * 8 + 4];
    Vec3::new(x, y, -z).as_dvec3()
}

#[track_caller]
pub(crate) fn assert_near(found: impl Into<DVec3>, expected: impl Into<DVec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, 1e-5), "{found} is not {expected}");
}

/// A temporary folder.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }
}
