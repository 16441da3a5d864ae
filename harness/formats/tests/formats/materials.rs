//! Colours, textures and alpha in glTF, OBJ and PLY, and how much of them each job reads.

use serde_json::json;
use trilane::{Alpha, Appearance, Attribute, Filter, Material, Wrap, srgb};
use trilane_formats::MaterialDetail::{Color, Cutouts, Ignore};
use trilane_formats::{ErrorKind, MaterialDetail, Model, ModelOptions, Result};

use crate::common::*;
use crate::gltf_builder::{F32, Gltf, U8};
use crate::images::{jpeg, png};
use crate::ply;

const LEAF: [[u8; 4]; 2] = [[0, 200, 0, 255], [0, 200, 0, 0]];
const UV: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 0.5]];
const UV_VALUES: [f64; 6] = [0.0, 0.0, 1.0, 0.0, 0.0, 0.5];
const V_UP: [[f32; 3]; 2] = [[1.0, 0.0, 0.0], [0.0, -1.0, 1.0]];
const MASK: Alpha = Alpha::Mask { cutoff: 0.5 };

pub(crate) fn textured(image: &[u8]) -> Gltf {
    let mut gltf = Gltf::new(&T);
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.accessor("VEC2", F32, &UV_VALUES).into();
    gltf.primitive()["material"] = json!(0);
    gltf.json["images"] = json!([{ "bufferView": gltf.view(image) }]);
    gltf.json["textures"] = json!([{ "source": 0 }]);
    let metallic = json!({ "baseColorFactor": RED, "baseColorTexture": { "index": 0 } });
    gltf.with("materials", json!([{ "pbrMetallicRoughness": metallic }]))
}

pub(crate) fn leaf() -> Gltf {
    textured(&png(&LEAF)).with("materials/0/alphaMode", json!("MASK"))
}

fn read(gltf: &Gltf, detail: MaterialDetail) -> Result<Model> {
    Model::parse_with(&gltf.glb(), &reading(detail))
}

fn texels(material: &Material) -> Vec<[u8; 4]> {
    material.base_texture.iter().flat_map(|map| map.texture.rows().flatten().copied()).collect()
}

#[test]
fn a_gltf_material_arrives_whole() {
    let mut gltf = leaf();
    gltf.primitive()["attributes"]["TEXCOORD_3"] = gltf.accessor("VEC2", F32, &[0.25; 6]).into();
    let colors = gltf.accessor("VEC3", U8, &[0.0, 51.0, 255.0].repeat(3));
    gltf.json["accessors"][colors]["normalized"] = json!(true);
    gltf.primitive()["attributes"]["COLOR_0"] = colors.into();
    let transform = json!({ "offset": [1, 2], "scale": [3, 4], "texCoord": 3 });
    let emissive = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
    let gltf = (gltf.with("materials/0/emissiveTexture", emissive))
        .with("materials/0/emissiveFactor", json!([0, 0.5, 0]))
        .with("textures/0/sampler", json!(0))
        .with("samplers", json!([{ "magFilter": 9728, "minFilter": 9729, "wrapT": 33648 }]));

    let Appearance { colors, coordinates, materials, .. } = appearance(in_color(gltf.glb()));
    assert_eq!(colors, Some(Attribute::PerVertex(vec![[0.0, 0.2, 1.0, 1.0]; 3])));
    assert_eq!(coordinates, [UV, [[0.25; 2]; 3]].map(|set| Some(Attribute::PerVertex(set.into()))));
    let material = &materials[0];
    assert_eq!((material.base_factor, material.alpha, texels(material)), (RED, MASK, LEAF.into()));
    let map = material.emissive_texture.as_ref().unwrap();
    assert_eq!((map.coordinate_set, map.transform), (1, [[3.0, 0.0, 1.0], [0.0, 4.0, 2.0]]));
    assert_eq!((map.sampler.magnify, map.sampler.mipmap), (Filter::Nearest, None));
    assert_eq!(map.sampler.wrap, [Wrap::Repeat, Wrap::Mirror]);

    let specular = json!({ "diffuseFactor": BLUE });
    let extensions =
        json!({ "KHR_materials_unlit": {}, "KHR_materials_pbrSpecularGlossiness": specular });
    let other = appearance(in_color(gltf.with("materials/0/extensions", extensions).glb()));
    assert_eq!((other.materials[0].base_factor, other.materials[0].unlit), (BLUE, true));
}

#[test]
fn depth_reads_only_materials_that_cut() {
    let is_plain =
        |gltf: Gltf, detail| appearance(read(&gltf, detail).unwrap()) == Appearance::default();
    let blended = |image: &[u8]| textured(image).with("materials/0/alphaMode", json!("BLEND"));
    assert!(is_plain(leaf(), Ignore) && !is_plain(leaf(), Cutouts));
    assert!(is_plain(textured(&png(&LEAF)), Cutouts));
    assert!(
        is_plain(blended(&jpeg()), Cutouts) && is_plain(blended(&png(&[[9, 9, 9, 255]])), Cutouts)
    );
    let clear = json!([1, 1, 1, 0]);
    assert!(!is_plain(
        blended(&jpeg()).with("materials/0/pbrMetallicRoughness/baseColorFactor", clear),
        Cutouts
    ));
    let mut faded = blended(&jpeg());
    faded.primitive()["attributes"]["COLOR_0"] = faded.accessor("VEC4", F32, &[0.0; 12]).into();
    assert!(!is_plain(faded, Cutouts));
}

#[test]
fn a_lost_texture_is_named_and_fails_only_what_depth_depends_on() {
    let broken = textured(b"\xabKTX 20");
    let model = read(&broken, Color).unwrap();
    assert_eq!(
        model.warnings(),
        ["image 0 is left out: it is KTX, and only PNG, JPEG and WebP are read"]
    );
    assert_eq!(factors(model), [RED]);
    assert!(read(&broken, Cutouts).unwrap().warnings().is_empty());

    let cutting = broken.with("materials/0/alphaMode", json!("MASK"));
    for detail in [Cutouts, Color] {
        assert_eq!(read(&cutting, detail).err().map(|e| e.kind()), Some(ErrorKind::CutoutTexture));
        assert!(read(&cutting.with("images/0", json!({ "uri": "bark.JPG" })), detail).is_ok());
    }
    assert!(read(&cutting, Ignore).is_ok());

    let bumpy = json!({ "normalTexture": { "index": 0 }, "alphaCutoff": "high" });
    assert!(read(&broken.with("materials/0", bumpy), Color).unwrap().warnings().is_empty());
    let misplaced = textured(&jpeg()).with("accessors/1/count", json!(1));
    assert!(read(&misplaced, Color).unwrap().warnings()[0].contains("accessor 1"));
}

#[test]
fn textures_are_read_only_from_the_folder_of_the_model() {
    let folder = Folder::new();
    let outside = folder.write("outside.png", png(&LEAF));
    folder.write("model/Maps/a leaf.png", png(&LEAF));
    let open = |uri: &str| {
        let gltf = leaf().with("images/0", json!({ "uri": uri }));
        Model::open(folder.write("model/leaf.glb", gltf.glb()))
    };
    assert_eq!(texels(&appearance(open("maps\\a%20leaf.png").unwrap()).materials[0]), LEAF);
    assert_fails(open("../outside.png"), "only from its own folder");
    assert_fails(open(outside.to_str().unwrap()), "only from its own folder");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("model/link.png")).unwrap();
        assert_fails(open("link.png"), "only from its own folder");
    }
}

const OBJ: &str = "mtllib My Things.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0.5\nvt 1\nvt 0 0\n\
    usemtl unused\nusemtl Paint #1\nf 1/-1 2/2 3/1\n";

fn obj(library: impl AsRef<[u8]>, detail: MaterialDetail) -> Result<Model> {
    let folder = Folder::new();
    folder.write("my things.mtl", library);
    folder.write("maps/old leaf.png", png(&LEAF));
    folder.write("photo.jpg", jpeg());
    for (name, greys) in
        [("holes", [255, 0]), ("glass", [80, 80]), ("black", [0, 0]), ("white", [255, 255])]
    {
        folder.write(&format!("{name}.png"), png(&greys.map(|grey| [grey, grey, grey, 255])));
    }
    Model::open_with(folder.write("a.obj", OBJ), &reading(detail))
}

fn obj_material(lines: &str, detail: MaterialDetail) -> Material {
    let library = format!("newmtl unused\nmap_d gone.png\nnewmtl Paint #1\n{lines}");
    appearance(obj(library, detail).unwrap()).materials.pop().unwrap_or_default()
}

#[test]
fn a_material_library_is_read_as_people_have_it() {
    let text =
        "newmtl paint\nKd 0.5 0.5 1\nKe 0,5 0 0\nmap_Kd -s 2 4 1 -clamp on .\\Maps\\photo.jpg\n";
    let clean = appearance(obj(text.replace("paint", "Paint #1"), Color).unwrap());
    let (material, half) = (&clean.materials[0], srgb::decode(0.5));
    assert_eq!(
        (material.base_factor, material.emissive_factor),
        ([half, half, 1.0, 1.0], [half, 0.0, 0.0])
    );
    let map = material.base_texture.as_ref().unwrap();
    assert_eq!(
        (map.transform, map.sampler.wrap),
        ([[2.0, 0.0, 0.0], [0.0, -4.0, 1.0]], [Wrap::Clamp; 2])
    );
    assert_eq!(clean.coordinates[0], Some(Attribute::PerCorner(vec![UV])));
    let text = text.replace("paint", "Paint #1");
    for other in resaved(&text).into_iter().chain([text.to_uppercase().into()]) {
        assert_eq!(appearance(obj(&other, Color).unwrap()), clean, "{}", other.escape_ascii());
    }
    for name in ["MAPS\\Old Leaf.png", "\"maps/old leaf.png\" # new"] {
        let material = obj_material(&format!("Kd 0 0 0\nmap_Kd {name}"), Color);
        assert_eq!((material.base_factor, texels(&material)), (WHITE, LEAF.into()));
    }
    let lost = obj("newmtl Paint #1\nKd 1 0 0\nmap_Kd gone.png\nbump lost.png", Color).unwrap();
    assert_eq!(lost.warnings(), ["texture \"gone.png\" is left out: there is no such file"]);
    assert_eq!(factors(lost), [RED]);
    assert!(in_color(OBJ).warnings()[0].starts_with("material library \"My Things.mtl\""));
}

#[test]
fn a_backslash_continues_a_line_but_swallows_no_statement() {
    let library = "# from C:\\models\\\nnewmtl Paint #1\nKd 1 \\\n0 0\nmap_Ka maps\\\nmap_Kd \\\nmaps/old leaf.png";
    let material = appearance(obj(library, Color).unwrap()).materials.remove(0);
    assert_eq!((material.base_factor, texels(&material)), (RED, LEAF.into()));
}

#[test]
fn faces_find_their_material_or_its_name_is_noted() {
    let folder = Folder::new();
    let open = |more: &str, before: &str, after: &str, detail| {
        folder.write("a.mtl", format!("newmtl m\nKd 1 0 0\n{more}"));
        let text = format!("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n{before}\nf 1 2 3\n{after}\n");
        let model = Model::open_with(folder.write("a.obj", text), &reading(detail)).unwrap();
        let warnings = model.warnings().concat();
        (appearance(model).materials.iter().any(|it| it.base_factor == RED), warnings)
    };
    let [red, white] = [true, false].map(|is_red| (is_red, String::new()));
    assert_eq!(open("", "", "", Color), red);
    assert_eq!(open("newmtl n", "usemtl m # c", "usemtl idle", Color), red);
    assert_eq!(open("newmtl n", "", "", Color), white);
    assert_eq!(open("", "", "usemtl m", Color), white);
    assert_eq!(open("", "usemtl None", "", Color), white);
    assert_eq!(open("newmtl n\nd 0.1", "usemtl other", "", Cutouts), white);
    let note = "material \"other\" is left out: no library defines it";
    assert_eq!(open("", "usemtl other", "", Color), (false, note.into()));
}

#[test]
fn only_an_opacity_map_can_take_an_obj_surface_away() {
    let opaque = [
        "Tr 1",
        "Tr 0",
        "d 0",
        "d 1\nTr 0.5",
        "map_Kd maps/old leaf.png",
        "map_d black.png",
        "map_d white.png",
        "map_Kd holes.png\nmap_d holes.png",
        "map_Kd gone.jpg\nmap_d gone.jpg",
    ];
    for lines in opaque {
        assert_eq!(obj_material(lines, Color).alpha, Alpha::Opaque, "{lines}");
        assert_eq!(obj_material(lines, Cutouts).alpha, Alpha::Opaque, "{lines}");
    }
    let tinted = obj_material("Tr 0.25\nmap_Kd maps/old leaf.png", Color);
    assert_eq!((tinted.alpha, tinted.base_factor[3]), (Alpha::Blend, 0.75));
    assert_eq!(texels(&tinted), [LEAF[0]; 2]);

    let cutting = [
        ("maps/old leaf.png", MASK, [255, 0]),
        ("holes.png", MASK, [255, 0]),
        ("glass.png", Alpha::Blend, [80, 80]),
    ];
    for (name, alpha, halves) in cutting {
        for detail in [Cutouts, Color] {
            let material = obj_material(&format!("map_Kd photo.jpg\nmap_d {name}"), detail);
            let alphas = Vec::from_iter(texels(&material).iter().map(|texel| texel[3]));
            assert_eq!(
                (material.alpha, alphas),
                (alpha, halves.map(|a| [a; 4]).concat().repeat(8))
            );
        }
    }
    assert_fails(obj("newmtl Paint #1\nmap_d gone.jpg", Cutouts), "\"gone.jpg\" decides where");
}

#[test]
fn obj_vertex_colors_are_srgb_on_either_scale() {
    let file =
        |top| format!("v 0 0 0 {top} 0 0\nv 1 0 0 1\nv 0 1 0 0 0 {} # c\nf 1 2 3\n", top * 0.2);
    for top in [1.0, 255.0] {
        let colors = appearance(in_color(file(top))).colors.unwrap();
        assert_eq!(colors.values()[..2], [RED, WHITE]);
        assert!((colors.values()[2][2] - srgb::decode_byte(51)).abs() < 1e-7);
    }
    assert_eq!(appearance(parse(file(1.0), trilane_formats::Format::Obj)), Appearance::default());
}

#[test]
fn coordinates_follow_their_corners_when_a_concave_face_is_cut() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl a\nmap_Kd a.png");
    folder.write("a.png", png(&LEAF));
    let text = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nvt 2 4\nvt 4 0\nvt 2 1\nvt 0 0\nf 1/4 2/3 3/2 4/1\n";
    let open = || Model::open_with(folder.write("a.obj", text), &reading(Color)).unwrap();
    let flat = triangles(open()).into_flattened().into_iter().map(|[x, y, _]| [x as f32, y as f32]);
    assert_eq!(appearance(open()).coordinates[0].as_ref().unwrap().values(), Vec::from_iter(flat));
}

const XYZ: &str = "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
const RGB: &str = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";

pub(crate) fn colored_faces(encoding: &str) -> Vec<u8> {
    let header = format!(
        "comment TextureFile a b.png\n{XYZ}{FACE}property list uchar float texcoord\n{RGB}"
    );
    let face = [
        ("uchar", &[3.0][..]),
        ("int", &[0.0, 1.0, 2.0]),
        ("uchar", &[6.0]),
        ("float", &UV_VALUES),
    ];
    ply::file(
        encoding,
        &header,
        &[&[("float", T.as_flattened())], &face[..], &[("uchar", &[0.0, 51.0, 0.0])]].concat(),
    )
}

#[test]
fn a_ply_face_has_its_texture_or_else_its_color() {
    let folder = Folder::new();
    folder.write("a b.png", png(&LEAF));
    for file in ply::ENCODINGS.map(colored_faces) {
        let path = folder.write("a.ply", &file);
        let found = appearance(Model::open_with(&path, &reading(Color)).unwrap());
        assert_eq!(
            (found.colors, found.coordinates[0].as_ref().unwrap().values()),
            (None, &UV[..])
        );
        assert_eq!(found.materials[0].base_texture.as_ref().unwrap().transform, V_UP);
        assert_eq!(found.materials[0].alpha, Alpha::Opaque);
        assert_eq!(appearance(Model::open(&path).unwrap()), Appearance::default());

        let untextured = in_color(&file);
        assert_eq!(untextured.warnings().len(), 1);
        let green = [0.0, srgb::decode_byte(51), 0.0, 1.0];
        assert_eq!(appearance(untextured).colors.unwrap().values(), [green; 3]);
    }
}

#[test]
fn ply_vertex_colors_are_opaque_whatever_their_alpha() {
    for (scalar, top) in [("uchar", 255), ("ushort", 65535), ("float", 1), ("float", 255)] {
        let rgba = format!("{RGB}property uchar alpha\n").replace("uchar", scalar);
        let body = format!("0 0 0 {top} 0 0 0\n1 0 0 0 {top} 0 0\n0 1 0 0 0 {top} 0\n3 0 1 2\n");
        let file = format!("ply\nformat ascii 1.0\n{XYZ}{rgba}{FACE}end_header\n{body}");
        assert_eq!(appearance(in_color(file)).colors.unwrap().values(), [RED, GREEN, BLUE]);
    }
}

#[test]
fn a_gltf_texture_may_be_turned_or_come_from_an_extension_or_have_no_image() {
    let turn = json!({ "KHR_texture_transform": { "rotation": std::f64::consts::FRAC_PI_2 } });
    let strength = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 4 } });
    let gltf = (leaf().with("materials/0/pbrMetallicRoughness/baseColorTexture/extensions", turn))
        .with(
            "textures/0",
            json!({ "source": 9, "extensions": { "EXT_texture_webp": { "source": 0 } } }),
        )
        .with("materials/0/emissiveFactor", json!([0, 0.125, 0]))
        .with("materials/0/extensions", strength);
    let material = appearance(in_color(gltf.glb())).materials.remove(0);
    assert_eq!((texels(&material), material.emissive_factor), (LEAF.into(), [0.0, 0.5, 0.0]));
    // A quarter turn takes u to -v, and v to u.
    let rows = material.base_texture.unwrap().transform.map(|row| row.map(f32::round));
    assert_eq!(rows, [[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]]);

    let empty = leaf().with("textures/0", json!({}));
    assert_eq!(read(&empty, Cutouts).err().map(|it| it.kind()), Some(ErrorKind::CutoutTexture));
    let options = ModelOptions { tolerates_lost_alpha: true, ..reading(Color) };
    let model = Model::parse_with(&empty.glb(), &options).unwrap();
    assert_eq!(model.warnings(), ["texture 0 is left out: it has no image"]);
}

#[test]
fn an_obj_has_its_emissive_map_and_a_ply_face_its_own_texture() {
    let glowing = obj_material("map_Ke maps/old leaf.png", Color);
    assert!(glowing.emissive_texture.is_some() && glowing.emissive_factor == [1.0; 3]);

    let folder = Folder::new();
    folder.write("a.png", png(&[[1, 2, 3, 255]]));
    folder.write("b.png", png(&LEAF));
    let text = format!(
        "ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment TextureFile b.png\n{XYZ}\
         property float texture_u\nproperty float texture_v\n{FACE}property int texnumber\n\
         end_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 0.5\n3 0 1 2 1\n"
    );
    let found = appearance(Model::open_with(folder.write("a.ply", text), &reading(Color)).unwrap());
    assert_eq!(found.coordinates[0].as_ref().unwrap().values(), UV);
    assert_eq!(Vec::from_iter(found.materials.iter().map(texels)), [LEAF]);
}
