//! A mesh's colours, texture coordinates and materials.

use crate::error::{require, require_length};
use crate::scene::material::Opacity;
use crate::{Material, Outputs, Result};

/// How a [`Mesh`](crate::Mesh) is coloured. The default is white and solid.
///
/// ```
/// use trilane::{Appearance, Attribute, Material, Mesh};
///
/// let mut appearance = Appearance::new(Material::new([1.0, 0.5, 0.5, 1.0]));
/// let corners = vec![[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
/// appearance.colors = Some(Attribute::PerVertex(corners));
///
/// let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mesh = Mesh::new(&positions, &[[0, 1, 2]])?.with_appearance(appearance)?;
/// # Ok::<(), trilane::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// Red, green and blue in linear light, and alpha, which multiply the material's base colour.
    /// Each is clamped to the range from 0 to 1. See [`srgb`](crate::srgb) for other colours.
    pub colors: Option<Attribute<[f32; 4]>>,
    /// Two sets of texture coordinates, with u to the right and v **down**, as in glTF. A set that
    /// is missing, and a value that is not finite, count as 0.
    pub coordinates: [Option<Attribute<[f32; 2]>>; 2],
    /// The mesh's materials. Without any, it has the default one.
    pub materials: Vec<Material>,
    /// For each triangle, its index into `materials`. By default all have the first.
    pub triangle_materials: Option<Vec<u32>>,
}

/// Values that are interpolated over a mesh's triangles.
#[derive(Clone, Debug, PartialEq)]
pub enum Attribute<T> {
    /// One for each vertex.
    PerVertex(Vec<T>),
    /// Three for each triangle.
    PerCorner(Vec<[T; 3]>),
}

/// An appearance that suits its mesh, with what frames ask of it.
#[derive(Default)]
pub(super) struct Prepared {
    pub given: Appearance,
    /// For each material.
    pub opacities: Vec<Opacity>,
    pub needs: Needs,
}

/// What a mesh, or a scene, needs of a frame that a white and solid one does not.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    pub color: bool,
    pub alpha_test: bool,
    pub blending: bool,
}

impl Needs {
    /// What is left of them in a frame of these `outputs`.
    pub(crate) fn of(self, outputs: Outputs) -> Self {
        if outputs.intersects(Outputs::COLORS) {
            self
        } else {
            Self { color: false, blending: false, ..self }
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            color: self.color | other.color,
            alpha_test: self.alpha_test | other.alpha_test,
            blending: self.blending | other.blending,
        }
    }
}

impl Prepared {
    pub(super) fn new(mut given: Appearance, vertices: usize, triangles: usize) -> Result<Self> {
        given.prepare(vertices, triangles)?;
        let colors = given.colors.as_ref().map_or(&[][..], Attribute::values);
        let least = colors.iter().fold(1.0, |least, color| color[3].min(least));
        let opacities = Vec::from_iter(given.materials.iter().map(|it| it.opacity(least)));

        // A material that no triangle has must cost nothing.
        let mut is_used = vec![false; opacities.len()];
        for &index in given.triangle_materials.as_deref().unwrap_or(&[0]) {
            is_used.get_mut(index as usize).into_iter().for_each(|it| *it = true);
        }
        let needs_of = |index: usize| Needs {
            color: given.materials[index] != Material::default(),
            alpha_test: opacities[index].cutoff.is_some(),
            blending: opacities[index].blends,
        };
        let of_colors = Needs { color: given.colors.is_some(), ..Needs::default() };
        let used = (0..opacities.len()).filter(|&index| is_used[index]);
        let needs = used.map(needs_of).fold(of_colors, Needs::union);
        Ok(Self { given, opacities, needs })
    }
}

impl Appearance {
    /// One material for the whole mesh.
    pub fn new(material: Material) -> Self {
        Self { materials: vec![material], ..Self::default() }
    }

    /// Checks it against a mesh, and puts its values in range.
    fn prepare(&mut self, vertices: usize, triangles: usize) -> Result<()> {
        if let Some(colors) = &mut self.colors {
            for value in colors.checked(vertices, triangles, "colours")?.as_flattened_mut() {
                *value = if *value > 0.0 { value.min(1.0) } else { 0.0 };
            }
        }
        for set in self.coordinates.iter_mut().flatten() {
            let values = set.checked(vertices, triangles, "texture coordinates")?;
            for value in values.as_flattened_mut() {
                *value = if value.is_finite() { *value } else { 0.0 };
            }
        }
        if let Some(indices) = &self.triangle_materials {
            require_length(indices.len(), triangles, "material indices")?;
            let exist = indices.iter().all(|&index| (index as usize) < self.materials.len());
            require(exist, "a triangle's material", "one of the mesh's")?;
        }
        self.materials.iter().try_for_each(Material::check)
    }

    /// Textures are shared, and not counted.
    pub(super) fn memory_bytes(&self) -> usize {
        let coordinates = self.coordinates.iter().flatten().map(|set| size_of_val(set.values()));
        coordinates.sum::<usize>()
            + self.colors.as_ref().map_or(0, |colors| size_of_val(colors.values()))
            + size_of_val(&self.materials[..])
            + self.triangle_materials.as_deref().map_or(0, size_of_val)
    }
}

impl<T> Attribute<T> {
    /// The values, for one vertex or corner after another.
    pub fn values(&self) -> &[T] {
        match self {
            Self::PerVertex(values) => values,
            Self::PerCorner(values) => values.as_flattened(),
        }
    }

    /// The values at the corners of a triangle that has these `vertices`.
    #[inline(always)]
    pub(crate) fn at_corners(&self, triangle: usize, [a, b, c]: [u32; 3]) -> [T; 3]
    where
        T: Copy,
    {
        match self {
            Self::PerVertex(values) => [values[a as usize], values[b as usize], values[c as usize]],
            Self::PerCorner(values) => values[triangle],
        }
    }

    fn checked(
        &mut self,
        vertices: usize,
        triangles: usize,
        what: &'static str,
    ) -> Result<&mut [T]> {
        let (values, expected) = match self {
            Self::PerVertex(values) => (&mut values[..], vertices),
            Self::PerCorner(values) => (values.as_flattened_mut(), 3 * triangles),
        };
        require_length(values.len(), expected, what)?;
        Ok(values)
    }
}
