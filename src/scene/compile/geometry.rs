//! The triangles and instances that acceleration structures are built from.

use super::flatten::{Content, Flat, Interest, Use, flatten};
use super::survey::Survey;
use crate::Result;
use crate::accel::{Accelerator, BoxCover, Group, GroupMesh, Instance, Options};
use crate::math::{Isa, parallel};
use crate::scene::description::graph::{MaterialId, Scene};
use crate::scene::description::material::Material;
use foldhash::HashSet;
use glam::{DAffine3, Vec3};
use std::borrow::Cow;

/// With no more paths than this, a ray can afford to visit them all.
const MANY_PATHS: u64 = 1 << 21;
/// Enough work to be worth handing to another thread.
const INSTANCES_PER_TASK: usize = 256;
const POSITIONS_PER_TASK: usize = 1 << 15;

/// A scene's triangles and instances, which every structure is built from. Their space is the scene's, less
/// [`Survey::origin`].
pub struct Geometry<'a>(Vec<Group<'a>>);

struct Triangles<'a>(&'a Scene);

impl Interest for Triangles<'_> {
    fn size(&self, content: Content) -> u64 {
        match content {
            Content::Mesh(mesh, _) => self.0[mesh].mesh.triangles.len() as u64,
            Content::Lights(_) => 0,
        }
    }

    fn inherit(&self, _material: MaterialId) -> Option<MaterialId> {
        None
    }
}

impl<'a> Geometry<'a> {
    /// Copies what is used once or is small into its parent, and leaves the rest as instances.
    pub fn new(survey: &Survey<'a>) -> Result<Self> {
        let scene = survey.scene();
        let mut flats = flatten(survey, &Triangles(scene))?;
        if survey.paths(Scene::ROOT) > MANY_PATHS && is_opaque(scene) {
            parallel::for_each_mut(&mut flats, 1, |_, flat| drop_hidden_twins(flat));
        }
        let meshes_of = |flat: &Flat| parallel::map_slice(&flat.copies, 1, |copy| copy_mesh(scene, copy));
        let meshes = parallel::map_slice(&flats, 1, meshes_of);

        let root = flats.len() - 1;
        let mut groups = Vec::new();
        let mut covers = Vec::new();
        for (flat, meshes) in flats.into_iter().zip(meshes) {
            let instances = parallel::map_slice(&flat.instances, INSTANCES_PER_TASK, |used| {
                Instance::new(used.what, &covers[used.what], &used.transform, used.path)
            });
            let group = Group::new(meshes, instances);
            if groups.len() < root {
                covers.push(BoxCover::new(&group, flat.loose_bounds()));
            }
            groups.push(group);
        }
        Ok(Self(groups))
    }

    /// Builds a structure, on all cores.
    pub fn build(&self, options: &Options, isa: Isa) -> Result<Accelerator> {
        Accelerator::from_groups(&self.0, options, isa)
    }
}

/// Whether every hit stops its ray.
fn is_opaque(scene: &Scene) -> bool {
    !scene.materials.iter().any(Material::is_cut_out) && !scene.nodes.iter().any(|node| node.hidden_from_camera)
}

/// An instance in the very place of an earlier one loses every tie. Nested, such twins would multiply a ray's work.
fn drop_hidden_twins(flat: &mut Flat) {
    let mut seen = HashSet::default();
    flat.instances.retain(|used| seen.insert((used.what, used.transform.to_cols_array().map(f64::to_bits))));
}

fn copy_mesh<'a>(scene: &'a Scene, copy: &Use<Content>) -> GroupMesh<'a> {
    let Content::Mesh(mesh, _) = copy.what else { unreachable!("lights have no triangles, and are left out") };
    let mesh = &scene[mesh].mesh;
    let transform = copy.transform * DAffine3::from_translation(mesh.origin);
    let moved = |position: &Vec3| transform.transform_point3(position.as_dvec3()).as_vec3();
    let positions = if transform == DAffine3::IDENTITY {
        Cow::Borrowed(&mesh.positions[..])
    } else if mesh.positions.len() <= POSITIONS_PER_TASK {
        mesh.positions.iter().map(moved).collect()
    } else {
        Cow::Owned(parallel::map_slice(&mesh.positions, POSITIONS_PER_TASK, moved))
    };
    GroupMesh { positions, triangles: &mesh.triangles, path: copy.path }
}
