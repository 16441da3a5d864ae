//! `trilane info`.

use anyhow::Result;
use serde::Serialize;
use trilane_formats::MaterialDetail;
use trilane_jobs::ModelFile;

use crate::args::InfoArgs;
use crate::report::{Reporter, line};

/// What `--json` prints. A model with no finite face has no bounds.
#[derive(Serialize)]
struct Info<'a> {
    triangles: u64,
    min: Option<[f64; 3]>,
    max: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'a str>,
    faces: u64,
    vertices: u64,
    non_finite_triangles: u64,
    objects: Vec<Object<'a>>,
}

#[derive(Serialize)]
struct Object<'a> {
    id: usize,
    name: &'a str,
}

pub(crate) fn run(args: &InfoArgs) -> Result<()> {
    let mut file = ModelFile::new(&args.model);
    (file.options.format, file.options.salvage) = (args.format, args.salvage);
    file.options.materials = MaterialDetail::Ignore;
    let model = file.read(&Reporter::default())?;
    let bounds = model.bounds();
    let info = Info {
        triangles: model.triangle_count(),
        min: bounds.map(|bounds| bounds.min.into()),
        max: bounds.map(|bounds| bounds.max.into()),
        unit: model.unit(),
        faces: model.face_count(),
        vertices: model.vertex_count(),
        non_finite_triangles: model.non_finite_triangles(),
        objects: model.names().iter().enumerate().map(|(id, name)| Object { id, name }).collect(),
    };
    if args.json { line(serde_json::to_string(&info)?) } else { print_table(&info) }
}

fn print_table(info: &Info) -> Result<()> {
    let row = |label: &str, value: String| line(format!("{label:<11}{value}").trim_end());
    row("triangles", info.triangles.to_string())?;
    if info.non_finite_triangles > 0 {
        row("", format!("{} not finite, and never drawn", info.non_finite_triangles))?;
    }
    row("faces", info.faces.to_string())?;
    row("vertices", info.vertices.to_string())?;
    if let Some((min, max)) = info.min.zip(info.max) {
        let size: [f64; 3] = std::array::from_fn(|axis| max[axis] - min[axis]);
        let longest = size.into_iter().fold(0.0, f64::max);
        for (label, point) in [("min", min), ("max", max), ("size", size)] {
            row(label, point.map(|value| rounded(value, longest)).join(", "))?;
        }
    }
    info.unit.map_or(Ok(()), |unit| row("unit", unit.to_owned()))?;
    row("objects", info.objects.len().to_string())?;
    info.objects
        .iter()
        .try_for_each(|Object { id, name }| row(&format!("{id:>9}"), name.to_string()))
}

/// A coordinate to seven digits of the model's size, which is what its vertices hold.
fn rounded(value: f64, size: f64) -> String {
    let decimals = (6.0 - libm::log10(size).floor()).clamp(0.0, 40.0) as usize;
    // Parsing it again drops the trailing zeros, and adding zero the sign of -0.
    format!("{value:.decimals$}").parse().map_or(value, |short: f64| short + 0.0).to_string()
}
