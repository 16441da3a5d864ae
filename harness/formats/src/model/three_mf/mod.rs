//! 3MF: the core, the materials and production extensions, and the projects of slicers.
//!
//! Components may use one another again and again, so a small file can describe an enormous scene.
//! The objects are therefore linked and counted first, and only placed if that is within the limits.

mod build;
mod package;
mod part;
mod plain;
mod properties;
mod slicer;

use std::borrow::Cow;
use std::collections::HashMap;

use trilane::MAX_TRIANGLES;
use trilane::glam::DAffine3;

use self::build::Build;
use self::package::Package;
use self::part::{Object, Part, Reference};
use self::properties::Paints;
use self::slicer::{Extent, Project, Volume};
use super::material::{MaterialDetail, Palette};
use super::{Contents, MAX_INSTANCES, ModelOptions};
use crate::error::{Error, Result, bail, quoted};

/// The most levels of components in a 3MF file.
pub const MAX_COMPONENT_DEPTH: usize = 100;

/// The file took `stored_bytes` before any gzip was undone.
pub(super) fn read(file: &[u8], stored_bytes: usize, options: &ModelOptions) -> Result<Contents> {
    let wants_colors = options.materials == MaterialDetail::Color;
    let mut package = Package::open(file, stored_bytes)?;
    let root = package.root()?;
    let project = Project::read(&mut package, wants_colors)?;
    let mut linker = Linker {
        package,
        paints: wants_colors.then(Paints::default),
        project: &project,
        root,
        parts: HashMap::new(),
        nodes: Vec::new(),
        numbers: HashMap::new(),
    };
    let part = linker.part(root)?;
    let (items, unit) = (std::mem::take(&mut part.items), part.unit);
    if items.is_empty() {
        bail!("the file has no faces: its build is empty, as in a project that is saved sliced");
    }
    let items = items.iter().map(|item| linker.link(item, root, 0)).collect::<Result<Vec<_>>>()?;
    let Linker { mut package, paints, nodes, parts, .. } = linker;
    let has_slices = parts.into_values().any(|part| part.has_slices);
    Totals::of(&items, &nodes).check()?;

    let mut paints = paints.unwrap_or_default();
    let filaments = project.colors.iter().map(|color| color.map_or(0, |own| paints.plain(own)));
    let contents = Build::new(nodes, filaments.collect()).place(&items)?;
    let (warning, recipes) = (paints.warning(), paints.into_recipes(&package));
    let image = |part| package.read(part, u64::MAX).map(Cow::Owned);
    let mut palette = Palette::load(&recipes, options, image)?;
    let slices =
        "its slices are not read, and the meshes that are drawn may only stand in for them";
    palette.warnings.extend(warning.into_iter().chain(has_slices.then(|| Error::new(slices))));
    Ok(Contents { palette, unit: Some(unit).filter(|unit| !unit.is_empty()), ..contents })
}

/// An object that the build uses.
struct Node<'a> {
    object: Object,
    children: Vec<Link>,
    /// As a slicer set them.
    filament: u8,
    volumes: &'a [Volume],
    totals: Totals,
}

/// A build item or a component, whose object was found.
#[derive(Clone, Copy)]
struct Link {
    node: usize,
    transform: DAffine3,
    filament: u8,
}

/// What some objects come to with all their components.
#[derive(Clone, Copy, Default)]
struct Totals {
    instances: usize,
    triangles: usize,
    depth: usize,
}

impl Totals {
    fn of(links: &[Link], nodes: &[Node]) -> Self {
        links.iter().map(|link| nodes[link.node].totals).fold(Self::default(), Self::beside)
    }

    fn beside(self, other: Self) -> Self {
        Self {
            instances: self.instances.saturating_add(other.instances),
            triangles: self.triangles.saturating_add(other.triangles),
            depth: self.depth.max(other.depth),
        }
    }

    fn check(self) -> Result<()> {
        if self.instances > MAX_INSTANCES {
            bail!("the build has more than the limit of {MAX_INSTANCES} instances");
        }
        if self.triangles > MAX_TRIANGLES {
            bail!("the build has more than the limit of {MAX_TRIANGLES} triangles");
        }
        check_depth(self.depth)
    }
}

fn check_depth(depth: usize) -> Result<()> {
    if depth > MAX_COMPONENT_DEPTH {
        bail!("the components are nested deeper than the limit of {MAX_COMPONENT_DEPTH} levels");
    }
    Ok(())
}

/// Finds the objects that the build uses, and reads no part but those that have any.
struct Linker<'a> {
    package: Package<'a>,
    paints: Option<Paints>,
    project: &'a Project,
    root: usize,
    parts: HashMap<usize, Part>,
    nodes: Vec<Node<'a>>,
    /// By part and id. `None` while the object's own components are being linked.
    numbers: HashMap<(usize, u32), Option<usize>>,
}

impl Linker<'_> {
    fn part(&mut self, number: usize) -> Result<&mut Part> {
        if !self.parts.contains_key(&number) {
            let part = Part::read(&mut self.package, number, self.paints.as_mut())?;
            self.parts.insert(number, part);
        }
        Ok(self.parts.entry(number).or_default())
    }

    fn link(&mut self, reference: &Reference, from: usize, depth: usize) -> Result<Link> {
        check_depth(depth)?;
        let Reference { path, object: id, transform } = reference;
        let find = |path: &String| {
            let missing = || Error::new(format_args!("the part {} does not exist", quoted(path)));
            self.package.find(path).ok_or_else(missing)
        };
        let key = (path.as_ref().map_or(Ok(from), find)?, *id);
        let node = match self.numbers.get(&key) {
            Some(&Some(node)) => node,
            Some(None) => bail!("object {id} is a component of itself"),
            None => {
                self.numbers.insert(key, None);
                let node = self.add_node(key, depth)?;
                self.numbers.insert(key, Some(node));
                node
            }
        };
        Ok(Link { node, transform: *transform, filament: 0 })
    }

    fn add_node(&mut self, (part, id): (usize, u32), depth: usize) -> Result<usize> {
        let Some(mut object) = self.part(part)?.objects.remove(&id) else {
            bail!("object {id} does not exist")
        };
        let settings = self.project.objects.get(&id).filter(|_| part == self.root);
        let volumes = settings.map_or(&[][..], |settings| &settings.volumes);
        let by_extent: HashMap<_, _> =
            volumes.iter().map(|volume| (&volume.extent, volume)).collect();
        let mut children = Vec::new();
        for (i, component) in std::mem::take(&mut object.components).iter().enumerate() {
            // Volumes that share a mesh share its id, and only their order tells them apart.
            let extent = Extent::Component(component.object);
            let in_order = volumes.get(i).filter(|volume| volume.extent == extent);
            let volume = in_order.or(by_extent.get(&extent).copied());
            if volume.is_none_or(|volume| volume.is_printed) {
                let filament = volume.map_or(0, |volume| volume.filament);
                children.push(Link { filament, ..self.link(component, part, depth + 1)? });
            }
        }
        if let Some(name) = settings.and_then(|settings| settings.name.as_ref()) {
            object.name.clone_from(name);
        }
        let below = Totals::of(&children, &self.nodes);
        let triangles = object.surface.triangles().len();
        let totals = below.beside(Totals { instances: 1, triangles, depth: below.depth + 1 });
        let filament = settings.map_or(0, |settings| settings.filament);
        self.nodes.push(Node { object, children, filament, volumes, totals });
        Ok(self.nodes.len() - 1)
    }
}
