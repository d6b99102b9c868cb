//! Meshes of formats in which each corner of a polygon has attributes of its own.

use super::materials::{fraction, tangent_space_map};
use super::triangulator::Triangulator;
use super::vertices::{finite_uv, set_used_positions};
use crate::mesh::Mesh;
use crate::scene::{Material, MaterialId, UvSet};
use foldhash::HashMap;
use glam::{DVec3, Vec2, Vec3, Vec4};

/// A corner of a polygon. What a file does not give is zero, but for the colour, which is white.
pub struct Corner {
    /// A valid index into the builder's points.
    pub point: u32,
    pub normal: Vec3,
    pub uvs: [Vec2; 2],
    pub color: Vec4,
}

/// Cuts polygons into triangles, and makes one vertex of the corners that are alike.
pub struct PolygonBuilder<'a> {
    points: &'a [DVec3],
    mesh: Mesh,
    positions: Vec<DVec3>,
    /// By a corner's point and the bits of its attributes.
    vertices: HashMap<(u32, [u32; 11]), u32>,
    triangulator: Triangulator,
    polygon: Vec<u32>,
}

pub struct BuiltMesh {
    pub mesh: Mesh,
    pub non_finite_faces: usize,
}

impl<'a> PolygonBuilder<'a> {
    pub fn new(points: &'a [DVec3]) -> Self {
        Self {
            points,
            mesh: Mesh::default(),
            positions: Vec::new(),
            vertices: HashMap::default(),
            triangulator: Triangulator::default(),
            polygon: Vec::new(),
        }
    }

    pub fn add(&mut self, corners: impl Iterator<Item = Corner>, slot: u32) {
        self.polygon.clear();
        for corner in corners {
            let vertex = self.vertex(corner);
            self.polygon.push(vertex);
        }
        self.triangulator.add(&self.polygon, &self.positions);
        self.mesh.slots.resize(self.triangulator.triangles.len(), slot);
    }

    fn vertex(&mut self, Corner { point, normal, uvs, color }: Corner) -> u32 {
        let [uv, second_uv] = uvs.map(finite_uv);
        let color = color.map(fraction);
        let [red, green, blue, alpha] = color.to_array();
        let attributes = [normal.x, normal.y, normal.z, uv.x, uv.y, second_uv.x, second_uv.y, red, green, blue, alpha];
        *self.vertices.entry((point, attributes.map(f32::to_bits))).or_insert_with(|| {
            self.positions.push(self.points[point as usize]);
            self.mesh.normals.push(normal);
            self.mesh.uvs.push(uv);
            self.mesh.second_uvs.push(second_uv);
            self.mesh.colors.push(color);
            self.positions.len() as u32 - 1
        })
    }

    pub fn finish(self) -> BuiltMesh {
        let Self { mut mesh, positions, triangulator, .. } = self;
        drop_if_all(&mut mesh.slots, 0);
        drop_if_all(&mut mesh.normals, Vec3::ZERO);
        drop_if_all(&mut mesh.uvs, Vec2::ZERO);
        drop_if_all(&mut mesh.second_uvs, Vec2::ZERO);
        drop_if_all(&mut mesh.colors, Vec4::ONE);
        let non_finite_faces = triangulator.non_finite_faces;
        triangulator.finish(&mut mesh, &positions);
        set_used_positions(&mut mesh, positions);
        BuiltMesh { mesh, non_finite_faces }
    }
}

fn drop_if_all<T: PartialEq>(values: &mut Vec<T>, default: T) {
    if values.iter().all(|value| *value == default) {
        *values = Vec::new();
    }
}

/// Gives tangents to the slots whose materials have a normal map on the first set of UVs.
pub fn add_tangents(mesh: &mut Mesh, slots: &[Option<MaterialId>], materials: &[Material]) {
    let map_of = |slot: usize| tangent_space_map(&materials[slots[slot]?.index()]);
    mesh.generate_tangents(|slot| map_of(slot).is_some_and(|map| map.uv_set == UvSet::First));
}

/// The sets of UVs that a material's textures name, in the order in which a mesh stores them.
#[derive(Clone, Default)]
pub struct UvNames(pub [Option<String>; 2]);

impl UvNames {
    /// Where the set of some name is stored. A third has no place.
    pub fn claim(&mut self, name: &str) -> Option<UvSet> {
        for (claimed, uv_set) in self.0.iter_mut().zip([UvSet::First, UvSet::Second]) {
            if claimed.get_or_insert_with(|| name.to_owned()) == name {
                return Some(uv_set);
            }
        }
        None
    }
}
