//! The node hierarchy: which nodes are drawn, and where.

use trilane::glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::Gltf;
use super::accessor::Accessor;
use super::schema::{Attributes, Document, Node, Whole};
use crate::error::{Result, bail};

/// The most levels of glTF nodes.
pub const MAX_NODE_DEPTH: usize = 10_000;

/// What a node inherits from its ancestors.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub to_world: DAffine3,
    in_scene: bool,
    hidden: bool,
}

impl Placement {
    pub(super) fn is_drawn(&self) -> bool {
        self.in_scene && !self.hidden
    }
}

/// Places every node, in the scene or not, since any may be a joint.
///
/// The scene is the one that the file names, or else its first. A file with none shows all nodes.
pub(super) fn place(document: &Document) -> Result<Vec<Placement>> {
    let nodes = &document.nodes;
    let order = parents_first(nodes)?;
    let in_scene = document.scenes.is_empty();
    let unplaced = Placement { to_world: DAffine3::IDENTITY, in_scene, hidden: false };
    let mut placements = vec![unplaced; nodes.len()];
    if !in_scene {
        for root in &document.scene.unwrap_or_default().pick(&document.scenes, "scene")?.nodes {
            root.pick(nodes, "node")?;
            placements[root.get()].in_scene = true;
        }
    }
    for i in order {
        let (node, placement) = (&nodes[i], &mut placements[i]);
        placement.to_world *= local_transform(node);
        placement.hidden |= is_hidden(node);
        let parent = *placement;
        for child in &node.children {
            let child = &mut placements[child.get()];
            *child = Placement { in_scene: parent.in_scene || child.in_scene, ..parent };
        }
    }
    Ok(placements)
}

/// Orders the nodes level by level, and checks that they form trees.
///
/// glTF forbids a second parent, and with it the small file that unfolds into billions of nodes.
fn parents_first(nodes: &[Node]) -> Result<Vec<usize>> {
    let mut has_parent = vec![false; nodes.len()];
    for child in nodes.iter().flat_map(|node| &node.children) {
        child.pick(nodes, "node")?;
        if std::mem::replace(&mut has_parent[child.get()], true) {
            bail!(
                "node {} is a child twice: the nodes must form trees, with no cycle",
                child.get()
            );
        }
    }
    let mut order: Vec<usize> = (0..nodes.len()).filter(|&i| !has_parent[i]).collect();
    let (mut level, mut depth) = (0..order.len(), 0);
    while !level.is_empty() {
        depth += 1;
        if depth > MAX_NODE_DEPTH {
            bail!("the nodes are nested deeper than the limit of {MAX_NODE_DEPTH} levels");
        }
        for at in level.clone() {
            order.extend(nodes[order[at]].children.iter().map(|child| child.get()));
        }
        level = level.end..order.len();
    }
    if order.len() < nodes.len() {
        bail!("the nodes form a cycle");
    }
    Ok(order)
}

fn is_hidden(node: &Node) -> bool {
    let visibility = node.extensions.as_ref().and_then(|all| all.visibility.as_ref());
    visibility.is_some_and(|visibility| visibility.visible == Some(false))
}

fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => from_columns(matrix),
        None => compose(
            node.translation.as_deref().copied(),
            node.rotation.as_deref().copied(),
            node.scale.as_deref().copied(),
        ),
    }
}

pub(super) fn from_columns(matrix: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(matrix))
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    // Quaternions are stored rounded, or even as all zeros for no rotation.
    let rotation = rotation.and_then(|rotation| DVec4::from(rotation).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

pub(super) fn instancing(node: &Node) -> Option<&Attributes> {
    Some(&node.extensions.as_ref()?.instancing.as_ref()?.attributes)
}

/// How many times a node draws its mesh: once, unless it has `EXT_mesh_gpu_instancing`.
pub(super) fn copy_count(document: &Document, node: &Node) -> Result<usize> {
    let count = |first: &Whole| Ok(first.pick(&document.accessors, "accessor")?.count.get());
    instancing(node).and_then(|attributes| attributes.values().next()).map_or(Ok(1), count)
}

/// The transform of each copy of a node's mesh, relative to the node.
pub(super) fn copies<'a>(
    gltf: &'a Gltf,
    node: &Node,
) -> Result<impl Iterator<Item = DAffine3> + use<'a>> {
    let count = copy_count(&gltf.document, node)?;
    let attributes = instancing(node);
    let find = |name| attributes.and_then(|attributes| attributes.get(name).copied());
    let vectors = |name| find(name).map(|index| Accessor::<3>::open(gltf, index, count));
    let (translations, scales) =
        (vectors("TRANSLATION").transpose()?, vectors("SCALE").transpose()?);
    let rotations = find("ROTATION").map(|index| Accessor::open(gltf, index, count)).transpose()?;
    Ok((0..count).map(move |i| {
        compose(
            translations.as_ref().map(|translations| translations.get(i)),
            rotations.as_ref().map(|rotations| rotations.get(i)),
            scales.as_ref().map(|scales| scales.get(i)),
        )
    }))
}
