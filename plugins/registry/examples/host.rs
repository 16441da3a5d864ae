//! Prints a torus through the backend that the first argument names: a name, or a library's path.

use trilane::{Camera, Object, Projection, Renderer, Scene, Size, primitives};
use trilane_registry::{Pass, Registry, Request};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = Scene::new([Object::new(primitives::torus(2.0, 0.7, 28, 16)?)]);
    let projection = Projection::Perspective { fov_y: 0.8 };
    let camera = Camera::look_at_rh([0.0, 4.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0], projection)?;

    let backend = Registry::new().find(std::env::args().nth(1).unwrap_or("tui".into()))?;
    let mut output = backend.open(&Request::new(Size::new(60, 20)), std::io::stdout())?;
    let mut pass = Pass::new(Renderer::new());
    pass.render_still(&scene, &camera, &[output.needs()])?;
    output.draw(&mut pass)?;
    output.finish()?;
    Ok(())
}
