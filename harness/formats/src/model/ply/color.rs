//! Colours and texture coordinates, of vertices or of faces.
//!
//! PLY has no word for transparency, and many writers leave `alpha` at 0. So it is never read.

use std::path::Path;

use super::body::Body;
use super::header::{Element, Property, Scalar};
use super::{IndexList, Indices, list_length, skip};
use crate::error::Result;
use crate::model::ModelOptions;
use crate::model::channel::Channel;
use crate::model::folder::Finder;
use crate::model::material::{Map, Palette, Recipe, WHITE, decode_colors};
use crate::model::named;
use crate::model::surface::Surface;

/// What a property means for the picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Red, green or blue.
    Color(usize),
    /// A vertex's u or v.
    Coordinate(usize),
    /// A face's list of u and v for each corner.
    Coordinates,
    /// Which of the `count` textures a face has.
    Texture { count: usize },
}

fn role(element: &str, property: &Property, textures: usize) -> Option<Role> {
    let name = property.name.trim_start_matches("diffuse_").trim_start_matches("texture_");
    Some(match (element, name, property.length) {
        ("vertex" | "face", "red" | "r", None) => Role::Color(0),
        ("vertex" | "face", "green" | "g", None) => Role::Color(1),
        ("vertex" | "face", "blue" | "b", None) => Role::Color(2),
        ("vertex", "u" | "s", None) => Role::Coordinate(0),
        ("vertex", "v" | "t", None) => Role::Coordinate(1),
        ("face", "texcoord", Some(_)) => Role::Coordinates,
        ("face", "texnumber", None) => Role::Texture { count: textures },
        _ => return None,
    })
}

/// Reads the textures that the header names, and marks the properties that the picture needs.
///
/// Scanners write colours beside a texture as a coarse copy of it, so only one of the two is used.
pub(super) fn prepare(
    file: &[u8],
    elements: &mut [Element],
    path: Option<&Path>,
    options: &ModelOptions,
) -> Result<Palette> {
    let is_color = |role| matches!(role, Role::Color(_));
    let has_coordinates = elements.iter().any(|Element { name, properties, .. }| {
        let mut roles = properties.iter().filter_map(|property| role(name, property, 0));
        roles.any(|role| matches!(role, Role::Coordinate(_) | Role::Coordinates))
    });
    let mut finder = Finder::new(path);
    let recipe = |line| {
        let map = Map::new(finder.image(None, &named::leading_names(line)));
        Recipe { base: Some(map.with_v_up()), ..Recipe::default() }
    };
    let lines = named::texture_files(file).into_iter().filter(|_| has_coordinates);
    let recipes = Vec::from_iter(lines.map(recipe));
    let palette = Palette::load_files(&recipes, options)?;
    let is_textured = palette.has_base_texture();
    for Element { name, properties, .. } in elements {
        for property in properties {
            let role = role(name, property, recipes.len());
            property.role = role.filter(|&role| is_color(role) != is_textured);
        }
    }
    Ok(palette)
}

/// The values with a role in one vertex or face.
pub(super) struct Record {
    color: [f32; 4],
    coordinate: [f32; 2],
    coordinates: Vec<f32>,
    material: u32,
    has_color: bool,
    has_coordinate: bool,
    full_scale: Option<f32>,
}

impl Record {
    /// `None` if nothing in the element has a role.
    pub(super) fn of(element: &Element) -> Option<Self> {
        let find = |role| element.properties.iter().find(|property| property.role == Some(role));
        let full_scale = find(Role::Color(0)).and_then(|red| match red.scalar {
            Scalar::F32 | Scalar::F64 => None,
            Scalar::U16 => Some(65535.0),
            _ => Some(255.0),
        });
        element.properties.iter().any(|property| property.role.is_some()).then(|| Self {
            color: WHITE,
            coordinate: [0.0; 2],
            coordinates: Vec::new(),
            material: u32::from(find(Role::Coordinates).is_some()),
            has_color: (0..3).all(|channel| find(Role::Color(channel)).is_some()),
            has_coordinate: find(Role::Coordinate(0)).is_some(),
            full_scale,
        })
    }

    pub(super) fn read(&mut self, body: &mut impl Body, property: &Property) -> Result<()> {
        match property.role {
            None => skip(body, property)?,
            Some(Role::Color(channel)) => self.color[channel] = value(body, property)?,
            Some(Role::Coordinate(axis)) => self.coordinate[axis] = value(body, property)?,
            Some(Role::Coordinates) => {
                self.coordinates.clear();
                for _ in 0..property.length.map_or(Ok(0), |scalar| list_length(body, scalar))? {
                    self.coordinates.push(value(body, property)?);
                }
            }
            Some(Role::Texture { count }) => {
                let number = value(body, property)?;
                let exists = (0.0..count as f32).contains(&number);
                self.material = if exists { 1 + number as u32 } else { 0 };
            }
        }
        Ok(())
    }

    pub(super) fn end_vertex(&self, surface: &mut Surface) {
        surface.colors.values.extend(self.has_color.then_some(self.color));
        surface.coordinates[0].values.extend(self.has_coordinate.then_some(self.coordinate));
    }

    pub(super) fn end_vertices(&self, surface: &mut Surface) {
        decode_colors(&mut surface.colors.values, self.full_scale);
    }

    /// Reads the faces of an element in which something has a role.
    pub(super) fn read_faces(
        mut self,
        body: &mut impl Body,
        element: &Element,
        vertex_count: u64,
        surface: &mut Surface,
    ) -> Result<()> {
        let list = IndexList::of(element)?;
        let indices = Indices { scalar: list.scalar, vertex_count };
        // MeshLab writes both kinds of colour, and fills the one that the mesh lacks with white or grey.
        let vertex_colors = &surface.colors.values;
        self.has_color &= vertex_colors.array_windows().all(|[a, b]| a == b);
        let (mut colors, mut coordinates) = (Channel::default(), Channel::default());
        let (mut corners, mut same) = (Vec::new(), Vec::new());
        for _ in 0..element.count {
            for (at, property) in element.properties.iter().enumerate() {
                if at != list.at {
                    self.read(body, property)?;
                    continue;
                }
                corners.clear();
                for _ in 0..list_length(body, list.length)? {
                    corners.push(indices.read(body)?);
                }
            }
            body.end_element();
            let triangles = surface.triangles().len();
            if self.has_color {
                same.clear();
                same.resize(corners.len(), colors.values.len() as u32);
                colors.index_face(triangles, &same);
                colors.values.push(self.color);
            }
            if self.coordinates.len() == 2 * corners.len() {
                coordinates.fill_face(triangles, self.coordinates.as_chunks().0.iter().copied());
            }
            surface.add_face(&corners);
            surface.paint(self.material);
        }
        let vary = colors.values.array_windows().any(|[a, b]| a != b);
        if vary || self.has_color && surface.colors.values.iter().all(|&color| color == WHITE) {
            decode_colors(&mut colors.values, self.full_scale);
            surface.colors = colors;
        }
        if !coordinates.values.is_empty() {
            surface.coordinates[0] = coordinates;
        }
        Ok(())
    }
}

fn value(body: &mut impl Body, property: &Property) -> Result<f32> {
    Ok(body.value(property.scalar)? as f32)
}
