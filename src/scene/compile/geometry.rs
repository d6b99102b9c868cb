//! The primitives and instances that acceleration structures are built from.

use super::flatten::{self, Content, Flat, Interest, Use, flatten};
use super::rounds::Similarity;
use super::survey::Survey;
use crate::Result;
use crate::accel::{Accelerator, BoxCover, Group, GroupMesh, Instance, Motion, Options, Round};
use crate::math::{Isa, parallel};
use crate::mesh::Mesh;
use crate::scene::description::graph::{MaterialId, MeshId, Scene, SceneMesh};
use crate::scene::description::material::Material;
use crate::scene::description::transforms::thickened;
use foldhash::HashSet;
use glam::{DAffine3, Vec3};
use std::borrow::Cow;
use std::collections::BTreeSet;

/// So many moving instances get steps of their own, which take up to 100 kB each. Any more share their nodes'.
const MOST_BAKED_TRACKS: usize = 256;

/// With no more paths than this, a ray can afford to visit them all.
const MANY_PATHS: u64 = 1 << 21;
/// Enough work to be worth handing to another thread.
const INSTANCES_PER_TASK: usize = 256;
const POSITIONS_PER_TASK: usize = 1 << 15;

/// A scene's triangles, spheres, curves and instances, which every structure is built from. Their space is the scene's, less
/// [`Survey::origin`].
pub struct Geometry<'a> {
    groups: Vec<Group<'a>>,
    /// Those of the instances that move.
    motions: Vec<Motion>,
}

struct Primitives<'a>(&'a Scene);

impl Interest for Primitives<'_> {
    fn size(&self, content: Content) -> u64 {
        let Content::Mesh(mesh, _) = content else { return 0 };
        let SceneMesh { mesh, exact, .. } = &self.0[mesh];
        exact.as_ref().map_or(mesh.triangles.len(), |exact| exact.len()) as u64
    }

    fn inherit(&self, _material: MaterialId) -> Option<MaterialId> {
        None
    }
}

/// What has been copied into a group's space.
#[derive(Default)]
struct Copies<'a> {
    meshes: Vec<GroupMesh<'a>>,
    rounds: Vec<Round>,
    /// Spheres and curves that would not stay round. They become instances.
    squashed: Vec<Use<MeshId>>,
}

impl<'a> Geometry<'a> {
    /// Copies what is used once or is small into its parent, and leaves the rest as instances.
    pub fn new(survey: &Survey<'a>) -> Result<Self> {
        let scene = survey.scene();
        let mut flats = flatten(survey, &Primitives(scene))?;
        if survey.paths(Scene::ROOT) > MANY_PATHS && is_opaque(scene) {
            parallel::for_each_mut(&mut flats, 1, |_, flat| drop_hidden_twins(flat));
        }
        let copies = parallel::map_slice(&flats, 1, |flat| Copies::of(scene, flat));

        // The groups of squashed shapes come first.
        let squashed: BTreeSet<MeshId> = copies.iter().flat_map(|copies| &copies.squashed).map(|it| it.what).collect();
        let squashed = Vec::from_iter(squashed);
        let mut groups: Vec<Group> = squashed.iter().map(|&mesh| group_of_rounds(&scene[mesh])).collect();
        let cover = |(group, &mesh)| BoxCover::new(group, flatten::loose(survey.mesh_bounds(mesh)));
        let mut covers: Vec<BoxCover> = groups.iter().zip(&squashed).map(cover).collect();

        let root = squashed.len() + flats.len() - 1;
        let mut motions = Vec::new();
        for (flat, copies) in flats.into_iter().zip(copies) {
            let instance =
                |group: usize, transform: &DAffine3, path| Instance::new(group, &covers[group], transform, path);
            let mut instances = parallel::map_slice(&flat.instances, INSTANCES_PER_TASK, |used| {
                instance(squashed.len() + used.what.group, &used.transform, used.path)
            });
            for (instance, Use { what, .. }) in instances.iter_mut().zip(&flat.instances) {
                if let Some(track) = &what.track {
                    let cover = &covers[squashed.len() + what.group];
                    *instance = instance.moving(cover, track, motions.len());
                    let is_baked = motions.len() < MOST_BAKED_TRACKS;
                    motions.push(cover.motion(&if is_baked { track.baked() } else { (**track).clone() }));
                }
            }
            instances.extend(parallel::map_slice(&copies.squashed, INSTANCES_PER_TASK, |used| {
                instance(squashed.partition_point(|&mesh| mesh < used.what), &thickened(&used.transform), used.path)
            }));
            let group = Group::new(copies.meshes, instances).with_rounds(copies.rounds);
            if groups.len() < root {
                covers.push(BoxCover::new(&group, flat.loose_bounds()));
            }
            groups.push(group);
        }
        Ok(Self { groups, motions })
    }

    /// Builds a structure, on all cores.
    pub fn build(&self, options: &Options, isa: Isa) -> Result<Accelerator> {
        Ok(Accelerator::from_groups(&self.groups, options, isa)?.with_motions(self.motions.clone()))
    }
}

impl<'a> Copies<'a> {
    fn of(scene: &'a Scene, flat: &Flat) -> Self {
        let mut copies = Self::default();
        let mut meshes = Vec::new();
        for copy @ &Use { what, transform, path } in &flat.copies {
            let Content::Mesh(mesh, _) = what else { unreachable!("lights have no primitives, and are left out") };
            let Some(shape) = &scene[mesh].exact else {
                meshes.push((&scene[mesh].mesh, copy));
                continue;
            };
            let transform = transform * DAffine3::from_translation(scene[mesh].mesh.origin);
            match Similarity::of(&transform) {
                Some(similarity) => similarity.copy(shape, path, &mut copies.rounds),
                None => copies.squashed.push(Use { what: mesh, transform, path }),
            }
        }
        copies.meshes = parallel::map_slice(&meshes, 1, |&(mesh, copy)| copy_mesh(mesh, copy));
        copies
    }
}

fn group_of_rounds<'a>(stored: &SceneMesh) -> Group<'a> {
    let mut rounds = Vec::new();
    if let Some(shape) = &stored.exact {
        Similarity::IDENTITY.copy(shape, 0, &mut rounds);
    }
    Group::new(Vec::new(), Vec::new()).with_rounds(rounds)
}

/// Whether every hit stops its ray.
fn is_opaque(scene: &Scene) -> bool {
    !scene.materials.iter().any(Material::is_cut_out) && !scene.nodes.iter().any(|node| node.hidden_from_camera)
}

/// An instance in the very place of an earlier one loses every tie. Nested, such twins would multiply a ray's work.
fn drop_hidden_twins(flat: &mut Flat) {
    let mut seen = HashSet::default();
    flat.instances.retain(|Use { what, transform, .. }| {
        what.track.is_some() || seen.insert((what.group, transform.to_cols_array().map(f64::to_bits)))
    });
}

fn copy_mesh<'a>(mesh: &'a Mesh, copy: &Use<Content>) -> GroupMesh<'a> {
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
