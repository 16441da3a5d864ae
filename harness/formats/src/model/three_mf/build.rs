//! From build items to instances of surfaces, in the colours of their filaments.

use std::collections::HashMap;

use trilane::Cull;
use trilane::glam::DAffine3;

use super::slicer::Extent;
use super::{Link, Node};
use crate::error::{Result, bail};
use crate::model::surface::Surface;
use crate::model::{Contents, Instance};

/// Each item has a copy of its object's name, and a long one could fill the memory.
const MOST_NAME_CHARS: usize = 256;

pub(super) struct Build<'a> {
    nodes: Vec<Node<'a>>,
    /// The material of each filament, from the first.
    filaments: Vec<u32>,
    /// The node and the material of each surface, and the way back.
    variants: Vec<(usize, u32)>,
    numbers: HashMap<(usize, u32), usize>,
    contents: Contents,
}

impl<'a> Build<'a> {
    pub(super) fn new(nodes: Vec<Node<'a>>, filaments: Vec<u32>) -> Self {
        let contents = Contents::default();
        Self { nodes, filaments, variants: Vec::new(), numbers: HashMap::new(), contents }
    }

    pub(super) fn place(mut self, items: &[Link]) -> Result<Contents> {
        for (id, item) in (0..).zip(items) {
            let name = self.nodes[item.node].object.name.chars().take(MOST_NAME_CHARS);
            self.contents.names.push(name.collect());
            self.visit(item, id, DAffine3::IDENTITY, self.material(1).unwrap_or(0))?;
        }
        let mut uses = vec![0; self.nodes.len()];
        self.variants.iter().for_each(|&(node, _)| uses[node] += 1);
        for &(node, material) in &self.variants {
            uses[node] -= 1;
            let own = &mut self.nodes[node].object.surface;
            let mut surface = if uses[node] == 0 { std::mem::take(own) } else { own.clone() };
            self.apply_project(&self.nodes[node], material, &mut surface);
            self.contents.surfaces.push((surface, Cull::None));
        }
        Ok(self.contents)
    }

    fn material(&self, filament: u8) -> Option<u32> {
        self.filaments.get(usize::from(filament).checked_sub(1)?).copied()
    }

    fn visit(&mut self, link: &Link, object: u32, parent: DAffine3, inherited: u32) -> Result<()> {
        let (node, transform) = (&self.nodes[link.node], parent * link.transform);
        if !transform.abs_diff_eq(DAffine3::ZERO, f32::MAX.into()) {
            bail!("build item {object}: its transform is not finite, or too large to draw");
        }
        let material = self.material(link.filament).or(self.material(node.filament));
        let variant = (link.node, material.unwrap_or(inherited));
        if !node.object.surface.triangles().is_empty() {
            let surface = *self.numbers.entry(variant).or_insert_with(|| {
                self.variants.push(variant);
                self.variants.len() - 1
            });
            self.contents.instances.push(Instance { surface, object, transform });
        }
        (0..node.children.len()).try_for_each(|child| {
            let child = self.nodes[link.node].children[child];
            self.visit(&child, object, transform, variant.1)
        })
    }

    /// Takes out the volumes that are not printed, and gives the other faces their filaments.
    fn apply_project(&self, node: &Node, material: u32, surface: &mut Surface) {
        if node.volumes.is_empty() && self.filaments.is_empty() {
            return;
        }
        let mut faces = vec![Some(material); surface.triangles().len()];
        let mut start = 0;
        for volume in node.volumes {
            let Extent::Triangles(range) = &volume.extent else { continue };
            // Slicers write the ranges in order, and so no face is visited twice.
            let end = (*range.end() as usize).saturating_add(1).clamp(start, faces.len());
            let own = self.material(volume.filament).unwrap_or(material);
            let first = (*range.start() as usize).clamp(start, end);
            faces[first..end].fill(volume.is_printed.then_some(own));
            start = end;
        }
        // A colour that 3MF itself gives is not painted over.
        if !self.filaments.is_empty() && surface.colors.values.is_empty() {
            surface.paint_bare_faces(|face| {
                let painted = node.object.filaments.get(face).and_then(|&own| self.material(own));
                painted.or(faces[face]).unwrap_or(material)
            });
        }
        if faces.contains(&None) {
            surface.retain_triangles(&Vec::from_iter(faces.iter().map(Option::is_some)));
        }
    }
}
