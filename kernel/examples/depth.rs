//! Gets a depth buffer from vertices.

use trilane::{Buffers, Camera, Mesh, Object, Outputs, Projection, Renderer, Scene, Size};

fn main() -> trilane::Result<()> {
    let positions = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
    let scene = Scene::new([Object::new(Mesh::new(&positions, &[[0, 1, 2]])?)]);
    let projection = Projection::Perspective { fov_y: 60_f64.to_radians() };
    let camera = Camera::look_at_rh([0.0, 0.0, 4.0], [0.0; 3], [0.0, 1.0, 0.0], projection)?;

    let mut buffers = Buffers::new(Size::new(640, 480), Outputs::DEPTH)?;
    Renderer::new().render(&scene, &camera, &mut buffers)?;
    assert_eq!(buffers.depth()[240 * 640 + 320], 4.0);
    Ok(())
}
