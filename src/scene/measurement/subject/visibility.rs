//! Faces that are there but do not show: shadow catchers, empty boundaries, and those that are cut out altogether.

use crate::scene::description::graph::{MaterialId, MeshId, Scene};
use crate::scene::description::material::{Alpha, Material, Surface};
use crate::scene::description::texture::channel_of;

/// The most opacity that goes unnoticed.
const FAINT: f32 = 0.01;
/// A first look at an image takes one texel in this many, each way.
const STRIDE: usize = 16;

pub(super) struct Visibility<'a> {
    scene: &'a Scene,
    /// For each material, whether it shows anywhere.
    shows: Vec<bool>,
}

impl<'a> Visibility<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, shows: scene.materials.iter().map(shows_anywhere).collect() }
    }

    /// A mesh with several materials is taken to show.
    pub fn of_mesh(&self, mesh: MeshId, inherited: Option<MaterialId>) -> bool {
        let has_several = inherited.is_none() && self.scene[mesh].materials.len() > 1;
        has_several || self.scene.material_of(mesh, 0, inherited).is_none_or(|id| self.shows[id.index()])
    }

    #[inline]
    pub fn of_triangle(&self, mesh_id: MeshId, triangle: usize, inherited: Option<MaterialId>) -> bool {
        let mesh = &self.scene[mesh_id].mesh;
        let Some(id) = self.scene.material_of(mesh_id, mesh.slot(triangle), inherited) else { return true };
        let material = &self.scene[id];
        let has_vertex_alpha = material.vertex_colors && !mesh.colors.is_empty();
        let shows_at = |&vertex: &u32| shows_with(material, mesh.colors[vertex as usize].w);
        self.shows[id.index()] && (!has_vertex_alpha || mesh.triangles[triangle].iter().any(shows_at))
    }
}

fn shows_anywhere(material: &Material) -> bool {
    match &material.surface {
        Surface::ShadowCatcher => false,
        Surface::Invisible => material.medium.is_some(),
        _ if material.opacity.texture.is_none() => shows_with(material, 1.0),
        _ => any_texel_shows(material, STRIDE) || any_texel_shows(material, 1),
    }
}

/// An opacity that is no plain image is taken to show.
fn any_texel_shows(material: &Material, stride: usize) -> bool {
    let Some(texture) = &material.opacity.texture else { return true };
    let Some(bitmap) = texture.bitmap() else { return true };
    let size = bitmap.size();
    let shows = |x: u32, y: u32| shows_with(material, channel_of(bitmap.data(x, y), texture.channel));
    (0..size.y).step_by(stride).any(|y| (0..size.x).step_by(stride).any(|x| shows(x, y)))
}

/// `factor` is what a texel or a vertex multiplies the opacity by.
fn shows_with(material: &Material, factor: f32) -> bool {
    let opacity = material.opacity.value * factor;
    match material.alpha {
        Alpha::Opaque => true,
        Alpha::Mask(threshold) => opacity >= threshold,
        Alpha::Blend => opacity > FAINT,
    }
}
