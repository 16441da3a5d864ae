//! What the reference's draw list shows. It differs from the frame where a surface has alpha.

use trilane::lens::CameraModel;
use trilane::{Buffers, Camera, DrawList, DrawTriangle, NO_ID, Outputs, Scene, Size, reference};
use trilane_registry::Needs;

use crate::Result;

pub(super) struct Listed(DrawList);

/// A triangle at one pixel. Of equal depths, the lower index is in front.
struct Fragment {
    pixel: usize,
    depth: f32,
    index: u32,
}

impl Listed {
    pub(super) fn new(scene: &Scene, camera: &Camera, needs: Needs) -> Result<Self> {
        let (mut list, straight) = (DrawList::default(), camera.with_model(CameraModel::Pinhole));
        match needs.colors_triangles() {
            true => reference::draw_list_in_color(scene, &straight, needs.size(), &mut list)?,
            false => reference::draw_list(scene, &straight, needs.size(), &mut list)?,
        }
        Ok(Self(list))
    }

    /// Every triangle that exists, as solid.
    pub(super) fn buffers(&self) -> Result<Buffers> {
        let existing = self.0.iter().enumerate().filter(|&(index, _)| self.alpha(index) > 0);
        self.rasterize(self.0.size(), existing.map(|(_, triangle)| triangle))
    }

    /// Each triangle in its one colour, laid over those behind it, and all over black.
    pub(super) fn colors(&self) -> Result<Vec<[u8; 4]>> {
        let (size, mut solid, mut fragments) = (self.0.size(), Vec::new(), Vec::new());
        for (index, triangle) in self.0.iter().enumerate() {
            let numbered = DrawTriangle { face: index as u32, ..triangle };
            match self.alpha(index) {
                0 => {}
                u8::MAX => solid.push(numbered),
                _ => self.add_fragments(numbered, &mut fragments)?,
            }
        }
        let solid = self.rasterize(size, solid)?;
        fragments.extend(covered(&solid));
        fragments.sort_by(|a, b| b.depth.total_cmp(&a.depth).then(b.index.cmp(&a.index)));
        let mut shown = vec![[0.0_f32; 3]; solid.depth().len()];
        for Fragment { pixel, index, .. } in fragments {
            let [color @ .., alpha] = self.0.colors()[index as usize].map(f32::from);
            for (behind, own) in shown[pixel].iter_mut().zip(color) {
                *behind += (own - *behind) * (alpha / 255.0);
            }
        }
        let bytes = |[r, g, b]: [f32; 3]| [r, g, b, 255.0].map(|it| it.round() as u8);
        Ok(shown.into_iter().map(bytes).collect())
    }

    fn alpha(&self, index: usize) -> u8 {
        self.0.colors().get(index).map_or(u8::MAX, |color| color[3])
    }

    /// One that lies within the picture is drawn in just its own box. That shift is exact.
    fn add_fragments(&self, triangle: DrawTriangle, fragments: &mut Vec<Fragment>) -> Result<()> {
        let span = |corners: [f32; 3], side: u32| {
            let [least, most] =
                [f32::min, f32::max].map(|pick| pick(pick(corners[0], corners[1]), corners[2]));
            let is_small = least >= 0.0 && most < side as f32;
            if is_small { (least as u32, most as u32 - least as u32 + 1) } else { (0, side) }
        };
        let size = self.0.size();
        let ((left, width), (top, height)) =
            (span(triangle.x, size.width), span(triangle.y, size.height));
        let (x, y) = (triangle.x.map(|x| x - left as f32), triangle.y.map(|y| y - top as f32));
        let alone =
            self.rasterize(Size::new(width, height), [DrawTriangle { x, y, ..triangle }])?;
        let [left, top, width, stride] = [left, top, width, size.width].map(|it| it as usize);
        let place = |pixel: usize| (top + pixel / width) * stride + left + pixel % width;
        fragments.extend(covered(&alone).map(|it| Fragment { pixel: place(it.pixel), ..it }));
        Ok(())
    }

    fn rasterize(
        &self,
        size: Size,
        triangles: impl IntoIterator<Item = DrawTriangle>,
    ) -> Result<Buffers> {
        let mut list = DrawList::new(size, self.0.kind(), self.0.shading());
        triangles.into_iter().try_for_each(|triangle| list.push(triangle))?;
        let mut buffers = Buffers::new(size, Outputs::LISTED)?;
        reference::rasterize(&list, &mut buffers)?;
        Ok(buffers)
    }
}

fn covered(buffers: &Buffers) -> impl Iterator<Item = Fragment> {
    let samples = buffers.depth().iter().zip(buffers.face_ids()).enumerate();
    let fragments = samples.map(|(pixel, (&depth, &index))| Fragment { pixel, depth, index });
    fragments.filter(|fragment| fragment.index != NO_ID)
}
