//! 3MF, and the projects of slicers.

use std::io::{Cursor, Write};

use trilane::glam::DVec3;
use trilane::{Appearance, Wrap};
use trilane_formats::Format::ThreeMf;
use zip::write::SimpleFileOptions;

use crate::common::*;
use crate::images::png;

const VERTICES: &str = r#"<vertices><vertex x="0" y="0" z="0"/><vertex z="0" y="0" x="1"/><vertex x="0" y="1" z="0"/></vertices>"#;
const ITEM: &str = r#"<item objectid="1"/>"#;
const ROOT: &str = "3D/3dmodel.model";

fn archive(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// The triangle `T`, once for each of these lists of attributes.
fn mesh(object: &str, triangles: &[&str]) -> String {
    let triangle = |more| format!(r#"<triangle v1="0" v2="1" v3="2" {more}/>"#);
    let triangles = String::from_iter(triangles.iter().map(triangle));
    format!(
        "<object {object}>\n<mesh>{VERTICES}\n<triangles>{triangles}</triangles></mesh></object>\n"
    )
}

fn group(id: usize, components: &str) -> String {
    format!(r#"<object id="{id}"><components>{components}</components></object>"#)
}

fn model(resources: &str, build: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<model><resources>{resources}</resources><build>{build}</build></model>"
    )
}

fn file(xml: &str) -> Vec<u8> {
    archive(&[(ROOT, xml.as_bytes())])
}

fn plain() -> String {
    model(&mesh(r#"id="1" name="nut &amp; bolt""#, &[""]), ITEM)
}

pub(crate) fn triangle() -> Vec<u8> {
    file(&plain())
}

#[test]
fn a_build_has_its_names_and_its_unit() {
    let found = parse(triangle(), ThreeMf);
    assert_eq!((found.unit(), found.up()), (Some("millimeter"), DVec3::Z));
    assert_eq!(found.names(), ["nut & bolt"]);
    let inches = plain().replace("<model>", r#"<model unit="inch">"#);
    assert_eq!(parse(file(&inches), ThreeMf).unit(), Some("inch"));
    let others = [
        inches.replace('"', "'"),
        inches.replace(r#"x="1""#, r#"x = " 1,0 ""#),
        format!("\u{feff}{inches}"),
    ];
    for xml in others {
        assert_eq!(triangles(parse(file(&xml), ThreeMf)), [T], "{xml}");
    }
}

/// Only elements in double quotes are matched directly. These span several fills of the buffer.
#[test]
fn a_long_mesh_is_the_same_in_either_kind_of_quotes() {
    let vertex = |at: usize| {
        let (x, end) =
            (at as f64 / 7.0, ["/>", " />\r\n\t", "></vertex>", "/><!-- -->"][at % 11 / 3]);
        format!(r#"<vertex x="{x}" y="-{}e-2" z="{}"{end}"#, at % 5, ["+1", "0,5", ".5"][at % 3])
    };
    let triangle = |at: usize| {
        let more = if at.is_multiple_of(50) { r#" p1="0""# } else { "" };
        format!("<triangle v1=\"{at}\" v2=\"{}\" v3=\"0{}\"{more}/>\n", at + 1, at + 2)
    };
    let (vertices, faces) =
        (String::from_iter((0..3002).map(vertex)), String::from_iter((0..3000).map(triangle)));
    let colors =
        r##"<colorgroup id="2"><color color="#FF0000"/><color color="#00FF00"/></colorgroup>"##;
    let mesh =
        format!("<mesh><vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh>");
    let outside = format!("<other>{}{}</other>", vertex(0).repeat(2), triangle(1));
    let object = format!(r#"{colors}<object id="1" pid="2" pindex="1">{outside}{mesh}</object>"#);
    let xml = model(&object, ITEM);
    let [direct, parsed] = [xml.clone(), xml.replace('"', "'")].map(|xml| {
        let mesh = objects(in_color(file(&xml))).remove(0).mesh;
        (mesh.positions().to_vec(), mesh.triangles().to_vec(), mesh.appearance().clone())
    });
    assert_eq!((direct.0.len(), direct.1.len()), (3002, 3000));
    assert_ne!(direct.2, Appearance::default());
    assert!(direct == parsed);
}

#[test]
fn components_in_other_parts_are_placed_and_share_their_mesh() {
    let turned = r#"<component p:path="/3d/A%20b.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 5 0 0"/>"#;
    let items = r#"<item objectid="1"/><item objectid="1" transform="2 0 0 0 2 0 0 0 2 0 0 7"/>"#;
    let relationships = br#"<Relationships><Relationship Target="/main.model" Type="http://a/3dmodel"/></Relationships>"#;
    let (root, other) = (model(&group(1, turned), items), plain());
    let file = archive(&[
        ("_rels/.rels", relationships),
        ("main.model", root.as_bytes()),
        ("3D/a b.model", other.as_bytes()),
    ]);
    let first = [[5.0, 0.0, 0.0], [5.0, 1.0, 0.0], [4.0, 0.0, 0.0]];
    assert_eq!(
        triangles(parse(&file, ThreeMf)),
        [first, first.map(|[x, y, _]| [2.0 * x, 2.0 * y, 7.0])]
    );
    let objects = objects(parse(&file, ThreeMf));
    assert!(std::sync::Arc::ptr_eq(&objects[0].mesh, &objects[1].mesh) && objects[1].id == Some(1));
}

#[test]
fn every_kind_of_property_gives_its_color() {
    let resources = r##"<basematerials id="2"><base displaycolor="#FF000080"/><base displaycolor="#0000ff"/></basematerials>
        <m:compositematerials id="3" matid="2" matindices="0 1"><m:composite values="0.25 0.75"/></m:compositematerials>
        <m:colorgroup id="4"><m:color color="#00FF00"/><m:color color="#0000FF00"/></m:colorgroup>
        <m:texture2d id="5" path="/a.png" tilestylev="mirror"/>
        <m:texture2dgroup id="6" texid="5"><m:tex2coord u="0.5" v="2"/></m:texture2dgroup>
        <m:multiproperties id="7" pids="2 4"><m:multi pindices="0 1"/></m:multiproperties>"##;
    let uses = [
        "",
        r#"p1="1""#,
        r#"pid="3" p1="0""#,
        r#"pid="4" p1="0" p2="1" p3="0""#,
        r#"pid="7" p1="0""#,
        r#"pid="6" p1="0""#,
        r#"pid="9" p1="0""#,
    ];
    let xml = model(&format!("{resources}{}", mesh(r#"id="1" pid="2" pindex="0""#, &uses)), ITEM);
    let file = archive(&[(ROOT, xml.as_bytes()), ("a.png", &png(&[[1, 2, 3, 255]]))]);
    assert_eq!(
        factors(in_color(&file)),
        [RED, BLUE, [0.25, 0.0, 0.75, 1.0], WHITE, WHITE, WHITE, WHITE]
    );
    let Appearance { colors, coordinates, materials, .. } = appearance(in_color(&file));
    assert_eq!(colors.unwrap().values()[8..16], [WHITE, GREEN, BLUE, GREEN, RED, RED, RED, WHITE]);
    assert_eq!(coordinates[0].as_ref().unwrap().values()[15], [0.5, 2.0]);
    let map = materials.iter().find_map(|material| material.base_texture.as_ref()).unwrap();
    assert_eq!((map.sampler.wrap[1], map.transform[1]), (Wrap::Mirror, [0.0, -1.0, 1.0]));
    assert_eq!(appearance(parse(&file, ThreeMf)), Appearance::default());
    assert!(in_color(self::file(&xml)).warnings()[0].contains("\"/a.png\" is left out"));
}

#[test]
fn a_bambu_project_has_its_printed_parts_in_their_filaments() {
    // The second code splits a triangle in four, of which three have the third filament.
    let painted = mesh(r#"id="2""#, &["", r#"paint_color="0C0C40C3""#]);
    let xml =
        model(&format!("{painted}{}", group(1, &r#"<component objectid="2"/>"#.repeat(3))), ITEM);
    let settings = br#"<config><object id="1"><metadata key="name" value="Sign"/><metadata key="extruder" value="2"/>
        <part id="2" subtype="normal_part"/><part id="2" subtype="negative_part"/>
        <part id="2" subtype="normal_part"><metadata key="extruder" value="1"/></part></object></config>"#;
    let colors = br##"{ "filament_colour": ["#FF0000", "#00FF00", "#0000FF"] }"##;
    let file = archive(&[
        (ROOT, xml.as_bytes()),
        ("Metadata/model_settings.config", settings),
        ("Metadata/project_settings.config", colors),
    ]);
    assert_eq!(factors(in_color(&file)), [GREEN, BLUE, RED, BLUE]);
    assert_eq!(factors(parse(&file, ThreeMf)), [WHITE; 4]);
    assert_eq!(parse(&file, ThreeMf).names(), ["Sign"]);
}

#[test]
fn a_prusa_project_has_its_printed_volumes_in_their_filaments() {
    let xml = model(&mesh(r#"id="1""#, &["", "", "", r#"slic3rpe:mmu_segmentation="4""#]), ITEM);
    let settings = br#"<config><object id="1"><volume firstid="0" lastid="0"/>
        <volume firstid="1" lastid="1"><metadata key="volume_type" value="SupportBlocker"/></volume>
        <volume firstid="2" lastid="3"><metadata key="extruder" value="2"/></volume></object></config>"#;
    let colors = b"; extruder_colour = \"\";#00FF00\r\n; filament_colour = #FF0000;#0000FF\r\n";
    let file = archive(&[
        (ROOT, xml.as_bytes()),
        ("Metadata/Slic3r_PE_model.config", settings),
        ("Metadata/Slic3r_PE.config", colors),
    ]);
    assert_eq!(factors(in_color(&file)), [RED, GREEN, RED]);
    assert_eq!(faces(parse(&file, ThreeMf)), [0, 2, 3]);
}

#[test]
fn errors_name_the_cause() {
    let lattice = r#"<model xmlns:b="http://schemas.microsoft.com/3dmanufacturing/beamlattice/2017/02" requiredextensions="b">"#;
    let faults = [
        ("<model>", lattice, "extension \"beamlattice/2017/02\" is not supported"),
        (r#"v3="2""#, r#"v3="3""#, "uses vertex 3, but object 1 has 3"),
        (r#"x="1""#, r#"x="one""#, "expected a number for `x`"),
        (r#"objectid="1""#, r#"objectid="4""#, "object 4 does not exist"),
        (r#"objectid="1""#, r#"objectid="1" p:path="/b""#, "the part \"/b\" does not exist"),
        (r#"objectid="1""#, r#"objectid="1" transform="1 0""#, "2 numbers, where 12"),
        (ITEM, "", "its build is empty"),
    ];
    for (right, wrong, words) in faults {
        assert_refused(file(&plain().replace(right, wrong)), ThreeMf, words);
    }
    assert_refused(archive(&[("a.stl", b"")]), ThreeMf, "no 3MF model in it");
    let xml = plain();
    (0..xml.len()).for_each(|length| assert_refused(file(&xml[..length]), ThreeMf, ""));
}

#[test]
fn implausible_claims_are_refused() {
    let nested = |levels: usize, copies| {
        let level =
            |id| group(id, &format!(r#"<component objectid="{}"/>"#, id + 1).repeat(copies));
        let last = mesh(&format!(r#"id="{levels}""#), &[""]);
        file(&model(&(String::from_iter((1..levels).map(level)) + &last), ITEM))
    };
    assert_eq!(parse(nested(100, 1), ThreeMf).triangle_count(), 1);
    assert_refused(nested(101, 1), ThreeMf, "limit of 100 levels");
    assert_refused(nested(5000, 1), ThreeMf, "limit of 100 levels");
    assert_refused(nested(90, 3), ThreeMf, "limit of 4000000 instances");
    assert_refused(
        file(&model(&group(1, r#"<component objectid="1"/>"#), ITEM)),
        ThreeMf,
        "of itself",
    );

    let stating = |size: u32| {
        let mut file = triangle();
        let entry = file.windows(4).rposition(|signature| signature == b"PK\x01\x02").unwrap();
        file[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        file
    };
    assert_refused(stating(1 << 30), ThreeMf, "passes this file's limit");
    assert_refused(stating(20), ThreeMf, "3dmodel.model");
}

#[test]
fn the_layers_below_a_texture_show_through_it() {
    let resources = r##"<m:colorgroup id="2"><m:color color="#0080FF"/></m:colorgroup>
        <m:texture2d id="3" path="/a.png"/>
        <m:texture2dgroup id="4" texid="3"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/></m:texture2dgroup>
        <m:multiproperties id="5" pids="2 4"><m:multi pindices="0 0"/><m:multi pindices="0 1"/></m:multiproperties>"##;
    let first_row = |resources: &str| {
        let object = mesh(r#"id="1""#, &[r#"pid="5" p1="0" p2="1" p3="0""#]);
        let xml = model(&format!("{resources}{object}"), ITEM);
        let image = png(&[[255, 0, 0, 255], [255, 255, 0, 0]]);
        let materials =
            appearance(in_color(archive(&[(ROOT, xml.as_bytes()), ("a.png", &image)]))).materials;
        materials[0].base_texture.as_ref().unwrap().texture.rows().next().unwrap().to_vec()
    };
    assert_eq!(first_row(resources), [[255, 0, 0, 255], [0, 128, 255, 255]]);
    let multiplied = resources.replace(r#"pids="2 4""#, r#"pids="2 4" blendmethods="multiply""#);
    assert_eq!(first_row(&multiplied), [[0, 0, 0, 255], [0, 128, 0, 255]]);
}

#[test]
fn a_mesh_that_may_stand_in_for_slices_gets_a_warning() {
    let xml = model(&mesh(r#"id="1" s:slicestackid="2""#, &[""]), ITEM);
    assert!(parse(file(&xml), ThreeMf).warnings()[0].contains("slices are not read"));
}
