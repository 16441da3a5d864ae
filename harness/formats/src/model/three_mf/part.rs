//! One model part: its objects, and in the root part the build.

use std::collections::HashMap;

use trilane::glam::{DAffine3, DVec3};

use super::package::{Element, Package, Tag, parse};
use super::properties::{Paints, Properties};
use super::slicer;
use crate::error::{Error, Result, bail, quoted};
use crate::model::surface::Surface;

/// How the names of the extensions end that we implement, or that leave geometry alone.
const KNOWN_EXTENSIONS: [&str; 4] =
    ["/core/2015/02", "/material/2015/02", "/production/2015/06", "/trianglesets/2021/07"];

const UNITS: [&str; 6] = ["millimeter", "micron", "centimeter", "inch", "foot", "meter"];

/// A build item or a component.
pub(super) struct Reference {
    /// The name of the part that has the object, if that is another.
    pub path: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: String,
    pub surface: Surface,
    pub components: Vec<Reference>,
    /// The filament, from 1, of each face that a slicer's user painted. Others have 0, or no entry.
    pub filaments: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Part {
    pub unit: &'static str,
    pub objects: HashMap<u32, Object>,
    pub items: Vec<Reference>,
    /// Whether an object also comes as slices, beside which its mesh is often just a box.
    pub has_slices: bool,
}

impl Part {
    /// Without `paints`, nothing that gives colour is read.
    pub(super) fn read(
        package: &mut Package,
        part: usize,
        paints: Option<&mut Paints>,
    ) -> Result<Self> {
        let properties = paints.map(Properties::new);
        let mut reader = Reader { part: Self::default(), properties, object: None, in_mesh: false };
        package.read_xml(part, |tag| match tag {
            Tag::Open(element) => reader.open(element),
            Tag::Close(name) => reader.close(name),
            plain => {
                reader.add(plain);
                Ok(())
            }
        })?;
        Ok(reader.part)
    }
}

struct Reader<'a> {
    part: Part,
    properties: Option<Properties<'a>>,
    object: Option<OpenObject>,
    /// Extensions have vertices and triangles of their own, outside a mesh.
    in_mesh: bool,
}

struct OpenObject {
    id: u32,
    /// The property group and the index in it, for triangles that give none.
    property: [Option<u32>; 2],
    object: Object,
}

impl Reader<'_> {
    fn open(&mut self, element: Element) -> Result<()> {
        match (element.name(), &mut self.object) {
            ("vertex", Some(open)) if self.in_mesh => {
                open.object.surface.positions.push(vertex(element)?);
            }
            ("triangle", Some(open)) if self.in_mesh => {
                open.add_triangle(element, self.properties.as_mut())?;
            }
            ("mesh", Some(_)) => self.in_mesh = true,
            ("component", Some(open)) => open.object.components.push(reference(element)?),
            ("item", None) => self.part.items.push(reference(element)?),
            ("object", None) => {
                let name = element.text("name")?.unwrap_or_default();
                self.part.has_slices |= element.text("slicestackid")?.is_some();
                let property = ["pid", "pindex"].map(|name| element.optional(name).ok().flatten());
                let (id, object) = (element.required("id")?, Object { name, ..Object::default() });
                self.object = Some(OpenObject { id, property, object });
            }
            ("model", None) => {
                check_extensions(element)?;
                let unit = element.text("unit")?.unwrap_or_else(|| UNITS[0].to_owned());
                let known = UNITS.into_iter().find(|known| known.eq_ignore_ascii_case(&unit));
                self.part.unit = known.unwrap_or_default();
            }
            (_, None) => self.properties.iter_mut().for_each(|properties| properties.open(element)),
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, plain: Tag) {
        match (plain, self.object.as_mut().filter(|_| self.in_mesh)) {
            (Tag::Vertex(position), Some(open)) => open.object.surface.positions.push(position),
            (Tag::Triangle(corners), Some(open)) => {
                open.add_face(corners, None, [None; 3], self.properties.as_mut());
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &str) -> Result<()> {
        self.in_mesh &= name != "mesh";
        if let Some(OpenObject { id, object, .. }) = self.object.take_if(|_| name == "object") {
            let count = object.surface.positions.len();
            let corners = object.surface.triangles().as_flattened();
            if let Some(index) = corners.iter().find(|&&index| index as usize >= count) {
                bail!("a triangle uses vertex {index}, but object {id} has {count}, from 0");
            }
            if self.part.objects.insert(id, object).is_some() {
                bail!("two objects have the id {id}");
            }
        }
        Ok(())
    }
}

impl OpenObject {
    fn add_triangle(
        &mut self,
        element: Element,
        properties: Option<&mut Properties>,
    ) -> Result<()> {
        let (mut corners, mut group, mut indices) = ([None; 3], None, [None; 3]);
        let Object { surface, filaments, .. } = &mut self.object;
        for attribute in element.attributes() {
            let (name, value) = attribute?;
            match *name.as_bytes() {
                [b'v', n @ b'1'..=b'3'] => {
                    corners[usize::from(n - b'1')] = Some(parse(name, &value)?)
                }
                _ if properties.is_none() => {}
                [b'p', n @ b'1'..=b'3'] => indices[usize::from(n - b'1')] = value.parse().ok(),
                _ if name == "pid" => group = value.parse().ok(),
                _ if name == "paint_color" || name == "slic3rpe:mmu_segmentation" => {
                    filaments.resize(surface.next_face as usize, 0);
                    filaments.push(slicer::painted_filament(&value));
                }
                _ => {}
            }
        }
        let [Some(a), Some(b), Some(c)] = corners else {
            return Err(element.lacks("v1`, `v2` or `v3"));
        };
        self.add_face([a, b, c], group, indices, properties);
        Ok(())
    }

    /// Adds a triangle that may name a property `group`, and `indices` in it.
    #[inline(always)]
    fn add_face(
        &mut self,
        corners: [u32; 3],
        group: Option<u32>,
        indices: [Option<u32>; 3],
        properties: Option<&mut Properties>,
    ) {
        let ([own_group, own_index], surface) = (self.property, &mut self.object.surface);
        let material = properties.and_then(|properties| {
            let first = indices[0].or(own_index).unwrap_or(0);
            let group =
                group.filter(|_| indices[0].is_some() || own_group.is_none()).or(own_group)?;
            properties.apply(group, indices.map(|index| index.unwrap_or(first)), surface)
        });
        surface.add_face(&corners);
        surface.paint(material.unwrap_or(0));
    }
}

fn vertex(element: Element) -> Result<DVec3> {
    let mut position = [None; 3];
    for attribute in element.attributes() {
        let (name, value) = attribute?;
        if let [axis @ b'x'..=b'z'] = *name.as_bytes() {
            position[usize::from(axis - b'x')] = Some(parse(name, &value)?);
        }
    }
    match position {
        [Some(x), Some(y), Some(z)] => Ok(DVec3::new(x, y, z)),
        _ => Err(element.lacks("x`, `y` or `z")),
    }
}

fn reference(element: Element) -> Result<Reference> {
    let numbers = element.list("transform")?;
    let transform = match numbers.len() {
        0 => DAffine3::IDENTITY,
        // 3MF writes the rows of a matrix that multiplies row vectors, which are glam's columns.
        12 => DAffine3::from_cols_slice(&numbers),
        other => bail!("a transform has {other} numbers, where 12 are needed"),
    };
    let path = element.text("path")?.filter(|path| !path.is_empty());
    Ok(Reference { path, object: element.required("objectid")?, transform })
}

fn check_extensions(model: Element) -> Result<()> {
    let attributes: HashMap<_, _> = model.attributes().collect::<Result<_>>()?;
    for prefix in model.text("requiredextensions")?.unwrap_or_default().split_ascii_whitespace() {
        let name = attributes.get(&format!("xmlns:{prefix}")[..]).map_or(prefix, |name| name);
        if !KNOWN_EXTENSIONS.iter().any(|known| name.ends_with(known)) {
            // What comes before is the same for them all, and would crowd out the name.
            let name = quoted(name.split_once("3dmanufacturing/").map_or(name, |(_, name)| name));
            return Err(Error::new(format_args!(
                "the required extension {name} is not supported: export the model without it"
            )));
        }
    }
    Ok(())
}
