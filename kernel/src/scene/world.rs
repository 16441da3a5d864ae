//! A scene as one list of triangles in the world.

use glam::{DVec3, Vec3};

use super::Scene;

impl Scene {
    /// The vertices of each object in turn, in the world. A mesh counts once for each instance.
    ///
    /// ```
    /// use trilane::glam::{DAffine3, DVec3};
    /// use trilane::{Mesh, Object, Scene};
    ///
    /// let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// let first = Object::new(Mesh::new(&positions, &[[0, 1, 2]])?);
    /// let second = first.clone().with_transform(DAffine3::from_translation(DVec3::Z));
    /// let scene = Scene::new([first, second]);
    ///
    /// assert_eq!(Vec::from_iter(scene.triangles()), [[0, 1, 2], [3, 4, 5]]);
    /// assert_eq!(scene.vertices().nth(4), Some(DVec3::new(1.0, 0.0, 1.0)));
    /// # Ok::<(), trilane::Error>(())
    /// ```
    pub fn vertices(&self) -> impl Iterator<Item = DVec3> {
        self.objects.iter().flat_map(|object| {
            let place = |&position| object.transform.transform_point3(Vec3::from(position).into());
            object.mesh.positions().iter().map(place)
        })
    }

    /// The triangles of each object in turn, as indices into [`Scene::vertices`].
    ///
    /// Those that are never drawn keep their places, and corners keep their order under a mirror.
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        let mut vertices = 0;
        self.objects.iter().flat_map(move |object| {
            let first = vertices;
            vertices += object.mesh.positions().len();
            object.mesh.triangles().iter().map(move |corners| corners.map(|i| first + i as usize))
        })
    }

    /// The number of vertices, with every instance counted.
    pub fn vertex_count(&self) -> u64 {
        self.objects.iter().map(|object| object.mesh.positions().len() as u64).sum()
    }
}
