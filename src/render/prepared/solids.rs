//! The shells of each mesh's glass. They are found when a ray first meets them, so other meshes cost nothing.

use super::materials::Materials;
use super::placement::Placement;
use crate::accel::Hit;
use crate::render::medium::{Boundary, Filling, Shells};
use crate::scene::Scene;
use glam::Vec3;
use std::sync::OnceLock;

/// The shells of one mesh.
#[derive(Default)]
struct MeshShells {
    with_own_materials: OnceLock<Shells>,
    /// Under an inherited material, all of it has one filling.
    as_a_whole: OnceLock<Shells>,
}

pub(crate) struct Solids {
    /// By mesh; empty if the scene has no solid glass.
    meshes: Vec<MeshShells>,
}

impl Solids {
    pub fn new(scene: &Scene, materials: &Materials) -> Self {
        let count = if materials.any_is_solid { scene.meshes.len() } else { 0 };
        Self { meshes: std::iter::repeat_with(MeshShells::default).take(count).collect() }
    }

    /// The solid that a hit is on, for a ray in some direction. `None` if its material bounds no solid.
    pub fn boundary(
        &self,
        scene: &Scene,
        materials: &Materials,
        placement: &Placement,
        hit: &Hit,
        direction: Vec3,
    ) -> Option<Boundary<'_>> {
        let instance = &placement.inherited;
        let filling = Filling::of(&materials.all[materials.index(scene, instance, hit.triangle)])?;
        let mesh_shells = &self.meshes[instance.mesh.index()];
        let shells = match instance.material {
            Some(_) => mesh_shells.as_a_whole.get_or_init(|| Shells::new(placement.mesh, &|_| Some(0))),
            None => mesh_shells.with_own_materials.get_or_init(|| {
                let filling_of = |triangle| materials.filling_ids[materials.index(scene, instance, triangle as u32)];
                Shells::new(placement.mesh, &filling_of)
            }),
        };
        let (shell_index, shell) = shells.of(hit.triangle);

        let to_world = placement.transform.affine().as_daffine3();
        let [a, b, c] = placement.mesh.corners(hit.triangle as usize).map(|corner| corner.as_dvec3());
        let cross = to_world.transform_vector3(b - a).cross(to_world.transform_vector3(c - a));
        let is_front = cross.dot(direction.as_dvec3()) * f64::from(placement.transform.handedness) < 0.0;
        Some(Boundary { path: hit.path, shell_index, shell, to_world, filling, is_front })
    }
}
