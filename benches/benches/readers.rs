//! Our mesh readers beside tobj, stl_io and ply-rs-bw, from bytes in memory to indexed triangles.
//!
//! A generated torus is read in each encoding, and so are real models if `TRILANE_TEST_DATA` is set.
//! The peers are used in their fastest way, and all must find the same number of triangles.
//! Files that those peers cannot read are timed alone, for depth and in colour.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};
use trilane::{Mesh, primitives};
use trilane_formats::{Format, MaterialDetail, Model, ModelOptions};
use trilane_suite::timer::{self, Subject};

const BUDGET: Duration = Duration::from_secs(1);
const REAL_FILES: [&str; 6] = [
    "models/stanford-bunny.obj",
    "models/armadillo.obj",
    "models/3DBenchy.stl",
    "formats/stl/trimesh_ADIS16480.STL",
    "models/sponza.ply",
    "models/castle.ply",
];

const FILES_WITHOUT_PEER: [&str; 4] = [
    "3mf/prusa-seam.3mf",
    "3mf/cube_gears.3mf",
    "compressed/rocket-transformed.glb",
    "colour/DamagedHelmet.glb",
];

type CountTriangles = fn(&[u8]) -> Result<usize>;

fn main() -> Result<()> {
    // `cargo test --all-targets` runs this too, but without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    println!("| File | MB | Triangles | trilane, ms | Peer | Peer, ms | Ratio |");
    println!("|---|--:|--:|--:|---|--:|--:|");
    let torus = primitives::torus(2.0, 0.6, 400, 250)?;
    compare("torus.obj", &obj(&torus))?;
    compare("torus-ascii.stl", &ascii_stl(&torus))?;
    compare("torus-binary.stl", &binary_stl(&torus))?;
    compare("torus-ascii.ply", &ascii_ply(&torus))?;
    compare("torus-binary.ply", &binary_ply(&torus))?;
    if let Some(folder) = std::env::var_os("TRILANE_TEST_DATA") {
        for file in REAL_FILES {
            let bytes = std::fs::read(Path::new(&folder).join(file)).context(file)?;
            compare(file.rsplit('/').next().unwrap_or(file), &bytes)?;
        }
        println!("\n| File | For depth, ms | In colour, ms |\n|---|--:|--:|");
        for file in FILES_WITHOUT_PEER {
            time_alone(&Path::new(&folder).join("more").join(file))?;
        }
    }
    Ok(())
}

fn time_alone(path: &Path) -> Result<()> {
    let bytes = &std::fs::read(path)?;
    let triangles = Model::open(path)?.triangle_count();
    let mut subjects = [MaterialDetail::Cutouts, MaterialDetail::Color].map(|materials| {
        let options = ModelOptions { materials, ..Default::default() };
        Box::new(move |_| {
            let count = Model::parse_with(bytes, &options).map(|model| model.triangle_count());
            assert_eq!(count.ok(), Some(triangles));
            Ok(())
        }) as Box<dyn Subject>
    });
    let timings = timer::time(&mut subjects, 1, BUDGET)?;
    let name = path.file_name().unwrap_or_default().display();
    println!("| {name} | {:.2} | {:.2} |", timings[0].ms, timings[1].ms);
    Ok(())
}

fn compare(name: &str, bytes: &[u8]) -> Result<()> {
    let format = Format::of(Path::new(name)).context("unknown format")?;
    let (peer_name, peer): (_, CountTriangles) = match format {
        Format::Obj => ("tobj", with_tobj),
        Format::Stl => ("stl_io", with_stl_io),
        _ => ("ply-rs-bw", with_ply_rs),
    };
    let ours = |bytes: &[u8]| Ok(Model::parse(bytes, format)?.triangle_count() as usize);
    let triangles = peer(bytes)?;
    let mut subjects = [&ours as &dyn Fn(&[u8]) -> Result<usize>, &peer].map(|read| {
        Box::new(move |_| {
            assert_eq!(read(bytes).ok(), Some(triangles), "{name}");
            Ok(())
        }) as Box<dyn Subject>
    });
    let timings = timer::time(&mut subjects, 1, BUDGET)?;
    let (megabytes, ours, theirs) = (bytes.len() as f64 / 1e6, timings[0].ms, timings[1].ms);
    let ratio = theirs / ours;
    println!(
        "| {name} | {megabytes:.1} | {triangles} | {ours:.2} | {peer_name} | {theirs:.2} | {ratio:.1} |"
    );
    Ok(())
}

fn with_tobj(mut bytes: &[u8]) -> Result<usize> {
    let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
    let (models, _) = tobj::load_obj_buf(&mut bytes, &options, |_| Ok(Default::default()))?;
    Ok(models.iter().map(|model| model.mesh.indices.len() / 3).sum())
}

fn with_stl_io(bytes: &[u8]) -> Result<usize> {
    Ok(stl_io::read_stl(&mut std::io::Cursor::new(bytes))?.faces.len())
}

/// A vertex or a triangle. A typed record spares the peer a map for every element.
#[derive(Default)]
struct PlyRecord([u32; 3]);

impl PropertyAccess for PlyRecord {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match (name, property) {
            ("x", Property::Float(x)) => self.0[0] = x.to_bits(),
            ("y", Property::Float(y)) => self.0[1] = y.to_bits(),
            ("z", Property::Float(z)) => self.0[2] = z.to_bits(),
            (_, Property::ListInt(list)) => self.0 = [0, 1, 2].map(|i| list[i] as u32),
            (_, Property::ListUInt(list)) => self.0 = [0, 1, 2].map(|i| list[i]),
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

fn with_ply_rs(bytes: &[u8]) -> Result<usize> {
    let (parser, mut reader) = (Parser::<PlyRecord>::new(), Reader::new(bytes));
    let header = parser.read_header(&mut reader)?;
    Ok(parser.read_payload(&mut reader, &header)?["face"].len())
}

fn vertex_lines(mesh: &Mesh, keyword: &str) -> Vec<String> {
    mesh.positions().iter().map(|[x, y, z]| format!("{keyword}{x:.6} {y:.6} {z:.6}\n")).collect()
}

fn face_lines(mesh: &Mesh, keyword: &str, first_index: u32) -> String {
    let indices = mesh.triangles().iter().map(|triangle| triangle.map(|i| i + first_index));
    indices.map(|[a, b, c]| format!("{keyword}{a} {b} {c}\n")).collect()
}

fn obj(mesh: &Mesh) -> Vec<u8> {
    (vertex_lines(mesh, "v ").concat() + &face_lines(mesh, "f ", 1)).into()
}

fn ascii_stl(mesh: &Mesh) -> Vec<u8> {
    let vertices = vertex_lines(mesh, "    vertex ");
    let facet = |triangle: &[u32; 3]| {
        let corners = triangle.map(|i| vertices[i as usize].as_str()).concat();
        let normal = "0.000000 0.000000 1.000000";
        format!("facet normal {normal}\n  outer loop\n{corners}  endloop\nendfacet\n")
    };
    let facets: String = mesh.triangles().iter().map(facet).collect();
    format!("solid torus\n{facets}endsolid torus\n").into()
}

fn binary_stl(mesh: &Mesh) -> Vec<u8> {
    let mut file = [&[0; 80][..], &(mesh.triangles().len() as u32).to_le_bytes()].concat();
    for triangle in mesh.triangles() {
        let corners = triangle.map(|i| mesh.positions()[i as usize]);
        file.extend([&[0; 12], bytemuck::bytes_of(&corners), &[0; 2]].concat());
    }
    file
}

fn ply_header(mesh: &Mesh, encoding: &str) -> String {
    format!(
        "ply\nformat {encoding} 1.0\nelement vertex {}\nproperty float x\nproperty float y\n\
         property float z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
        mesh.positions().len(),
        mesh.triangles().len(),
    )
}

fn ascii_ply(mesh: &Mesh) -> Vec<u8> {
    (ply_header(mesh, "ascii") + &vertex_lines(mesh, "").concat() + &face_lines(mesh, "3 ", 0))
        .into()
}

fn binary_ply(mesh: &Mesh) -> Vec<u8> {
    let mut file = ply_header(mesh, "binary_little_endian").into_bytes();
    file.extend(bytemuck::cast_slice::<_, u8>(mesh.positions()));
    for triangle in mesh.triangles() {
        file.extend([&[3], bytemuck::bytes_of(triangle)].concat());
    }
    file
}
