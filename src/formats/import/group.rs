//! The contents of the world or of an object. Scenes list shapes by the million, so those that are alike are put
//! together: triangles and curves into one mesh for each material, and instances into one node with copies.

use super::builder::{Contents, Name, SceneBuilder};
use super::sources::Source;
use super::translation::Entry;
use super::value::{Table, table};
use crate::formats::curve_file::encode_hair;
use crate::formats::npy::encode_matrices;
use crate::mesh::Mesh;
use crate::scene::is_mirrored;
use foldhash::HashMap;
use glam::{DAffine3, DVec3, Vec3, Vec4};
use std::hash::Hash;

/// Up to this many instances are written out as nodes of their own.
const MOST_LISTED: usize = 16;
/// A mesh takes no more once it has this many triangles, so that a large scene is read on all cores.
const FULL_MESH: usize = 1 << 18;

/// What an instance shows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shown {
    Mesh { mesh: Name, material: Name },
    Node(Name),
}

impl Shown {
    pub fn to_node(&self) -> Table {
        match self.clone() {
            Self::Mesh { mesh, material } => table! { "mesh" => mesh, "material" => material },
            Self::Node(name) => table! { "children" => [name] },
        }
    }
}

/// What curves must share to be in one mesh.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CurveKind {
    pub material: Name,
    /// This and the next are values of our format's keys.
    pub basis: &'static str,
    pub style: &'static str,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct MeshKind {
    material: Name,
    has_normals: bool,
    has_uvs: bool,
}

#[derive(Default)]
struct Curves {
    points: Vec<Vec4>,
    counts: Vec<u32>,
}

#[derive(Default)]
pub struct Group {
    meshes: Batches<MeshKind, Vec<Mesh>>,
    curves: Batches<CurveKind, Curves>,
    instances: Batches<Shown, Vec<DAffine3>>,
    children: Vec<Entry>,
    lights: Vec<Entry>,
}

impl Group {
    /// Any node, such as one with key frames.
    pub fn add_child(&mut self, table: Table, source: Source) {
        self.children.push(Entry { table, source });
    }

    pub fn add_light(&mut self, table: Table, source: Source) {
        self.lights.push(Entry { table, source });
    }

    pub fn add_instance(&mut self, shown: Shown, matrix: DAffine3, source: Source) {
        self.instances.get(shown, source).push(matrix);
    }

    /// Takes a mesh into the group's space, in which a mirrored one keeps its outside. Its indices must be in range, and
    /// any normals and texture coordinates must be one for each position. It may have no other attributes.
    pub fn add_triangles(&mut self, mut mesh: Mesh, matrix: DAffine3, material: Name, source: Source) {
        if mesh.triangles.is_empty() {
            return;
        }
        transform(&mut mesh, matrix);
        let kind = MeshKind { material, has_normals: !mesh.normals.is_empty(), has_uvs: !mesh.uvs.is_empty() };
        let meshes = self.meshes.get(kind, source);
        let Some(joined) = meshes.last_mut().filter(|last| last.triangles.len() + mesh.triangles.len() <= FULL_MESH)
        else {
            return meshes.push(mesh);
        };
        append(joined, mesh);
    }

    /// One curve of 2 to 65,536 points in the group's space, each with its radius.
    pub fn add_curve(&mut self, points: &[Vec4], kind: CurveKind, source: Source) {
        let curves = self.curves.get(kind, source);
        curves.points.extend(points);
        curves.counts.push(points.len() as u32);
    }

    /// A node that others may have as a child.
    pub fn into_node(self, hint: &str, source: Source, builder: &mut SceneBuilder) -> Name {
        let contents = self.finish(builder);
        builder.node(hint, contents, source)
    }

    pub(super) fn finish(self, builder: &mut SceneBuilder) -> Contents {
        let Self { meshes, curves, instances, mut children, lights } = self;
        let mut add = |table: Table, source: Source| children.push(Entry { table, source });
        for Batch { key: MeshKind { material, .. }, contents, source } in meshes.all {
            for mesh in contents {
                let file = builder.mesh_file(&mesh);
                let mesh = builder.mesh(material.as_str(), table! { "file" => file }, source);
                add(Shown::Mesh { mesh, material: material.clone() }.to_node(), source);
            }
        }
        for Batch { key: CurveKind { material, basis, style }, contents, source } in curves.all {
            let file = builder.generate("curves", "hair", encode_hair(&contents.points, &contents.counts));
            let table = table! { "shape" => "curves", "file" => file, "basis" => basis, "style" => style };
            let mesh = builder.mesh(material.as_str(), table, source);
            add(Shown::Mesh { mesh, material }.to_node(), source);
        }
        for Batch { key: shown, contents: matrices, source } in instances.all {
            if matrices.len() > MOST_LISTED {
                add(
                    shown.to_node().with("copies", builder.generate("copies", "npy", encode_matrices(&matrices))),
                    source,
                );
            } else {
                matrices.into_iter().for_each(|matrix| add(shown.to_node().placed(matrix), source));
            }
        }
        Contents { children, lights }
    }
}

/// Both must have the same attributes, and none but normals and texture coordinates.
pub fn append(mesh: &mut Mesh, mut part: Mesh) {
    let first = mesh.positions.len() as u32;
    mesh.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
    mesh.positions.append(&mut part.positions);
    mesh.normals.append(&mut part.normals);
    mesh.uvs.append(&mut part.uvs);
}

fn transform(mesh: &mut Mesh, matrix: DAffine3) {
    if matrix == DAffine3::IDENTITY {
        return;
    }
    for position in &mut mesh.positions {
        *position = matrix.transform_point3(position.as_dvec3()).as_vec3();
    }
    let of_normals = matrix.matrix3.inverse().transpose();
    for normal in &mut mesh.normals {
        *normal = (of_normals * DVec3::from(*normal)).as_vec3().normalize_or(Vec3::ZERO);
    }
    if is_mirrored(&matrix.matrix3) {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}

/// Things by their keys, in the order in which each key first came.
struct Batches<K, T> {
    all: Vec<Batch<K, T>>,
    indices: HashMap<K, usize>,
}

struct Batch<K, T> {
    key: K,
    contents: T,
    /// That of the first thing in it.
    source: Source,
}

impl<K, T> Default for Batches<K, T> {
    fn default() -> Self {
        Self { all: Vec::new(), indices: HashMap::default() }
    }
}

impl<K: Clone + Eq + Hash, T: Default> Batches<K, T> {
    fn get(&mut self, key: K, source: Source) -> &mut T {
        let index = *self.indices.entry(key).or_insert_with_key(|key| {
            self.all.push(Batch { key: key.clone(), contents: T::default(), source });
            self.all.len() - 1
        });
        &mut self.all[index].contents
    }
}
