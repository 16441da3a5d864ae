//! Shares the runs of a mesh among threads, and joins what they make in the order of the runs.

use std::collections::BTreeMap;

use super::clusters::Group;
use super::pages;

/// Runs are shared among threads in sections of at least this many triangles: under a millisecond.
pub(super) const SECTION_TRIANGLES: usize = 1 << 14;

/// Some runs of a mesh's triangles, and the clusters that are made of them.
pub(super) struct Section<'a> {
    /// The length of each run.
    pub runs: &'a [usize],
    /// At first its packets, as `curve` leaves them. They give way to the mesh's index of each triangle,
    /// in the order of the clusters.
    pub sources: &'a mut [u32],
    /// Each as [`Table::triangle`](crate::lanes::Table::triangle) makes it.
    pub triangles: &'a mut [u32],
    /// Its clusters count their vertices and triangles from the section's first.
    pub groups: Vec<Group>,
    pub vertices: Vec<u32>,
}

/// Shares the `runs` of a mesh among sections, each with its own part of the two arrays.
pub(super) fn sections<'a>(
    runs: &'a [usize],
    mut sources: &'a mut [u32],
    mut triangles: &'a mut [u32],
) -> Vec<Section<'a>> {
    let mut len = 0;
    let parts = runs.split_inclusive(|run| {
        len = if len < SECTION_TRIANGLES { len + run } else { *run };
        len >= SECTION_TRIANGLES
    });
    let section = |runs: &'a [usize]| {
        let [sources, triangles] = [&mut sources, &mut triangles].map(|rest| {
            rest.split_off_mut(..runs.iter().sum()).expect("the runs are of these triangles")
        });
        Section { runs, sources, triangles, groups: Vec::new(), vertices: Vec::new() }
    };
    parts.map(section).collect()
}

/// The groups and vertices of the first sections.
///
/// A section is joined as soon as all before it are, so that the next can use its memory again.
#[derive(Default)]
pub(super) struct Joined<'a> {
    pub groups: Vec<Group>,
    pub vertices: Vec<u32>,
    sections: usize,
    triangles: usize,
    waiting: BTreeMap<usize, Section<'a>>,
}

impl<'a> Joined<'a> {
    /// For four triangles, clusters have three vertices if the mesh is welded, and five if it has many seams.
    pub(super) fn for_triangles(count: usize) -> Self {
        Self { vertices: pages::with_capacity(count + count / 4), ..Self::default() }
    }

    pub(super) fn add(&mut self, index: usize, section: Section<'a>) {
        self.waiting.insert(index, section);
        while let Some(mut section) = self.waiting.remove(&self.sections) {
            for cluster in section.groups.iter_mut().flat_map(|group| &mut group.clusters) {
                cluster.first_vertex += self.vertices.len() as u32;
                cluster.first_triangle += self.triangles as u32;
            }
            self.groups.append(&mut section.groups);
            self.vertices.append(&mut section.vertices);
            self.sections += 1;
            self.triangles += section.sources.len();
        }
    }
}
