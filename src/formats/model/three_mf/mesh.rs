//! The mesh of a 3MF object, with a slot for each material that its triangles have.

use super::attributes::{local_name, number, optional_number, read_children};
use super::properties::{Paint, Properties};
use crate::formats::model::errors::vertex_out_of_range;
use crate::formats::model::triangulator::Triangulator;
use crate::formats::model::vertices::set_used_positions;
use crate::formats::xml_reader::{Elements, Node};
use crate::mesh::Mesh;
use crate::scene::{MaterialId, SceneMesh};
use crate::{Error, Result};
use foldhash::HashMap;
use glam::{DVec3, Vec2, Vec3};

struct Triangle {
    vertices: [u32; 3],
    /// A group of properties, and each corner's index in it.
    properties: Option<(u32, [u32; 3])>,
}

/// Also gives the number of faces that are left out for not being finite.
pub fn read_mesh(
    elements: &mut Elements,
    mesh: &Node,
    object: &Node,
    properties: &Properties,
) -> Result<(SceneMesh, usize)> {
    let own = (optional_number(object, "pid")?, optional_number(object, "pindex")?.unwrap_or(0));
    let mut positions = Vec::new();
    let mut builder = MeshBuilder::default();
    while let Some(child) = elements.next_child(mesh)? {
        match local_name(child.tag) {
            "vertices" if positions.is_empty() => positions = read_children(elements, &child, "vertex", read_position)?,
            "triangles" => {
                read_children(elements, &child, "triangle", |node| {
                    builder.add(&read_triangle(node, own)?, &positions, properties)
                })?;
            }
            "beamlattice" => properties.warn(Error::unsupported("a lattice of beams is left out")),
            _ => {}
        }
    }
    Ok(builder.finish())
}

fn read_position(vertex: &Node) -> Result<DVec3> {
    Ok(DVec3::new(number(vertex, "x")?, number(vertex, "y")?, number(vertex, "z")?))
}

/// A triangle with no `p1` has its object's property.
fn read_triangle(node: &Node, (own_group, own_index): (Option<u32>, u32)) -> Result<Triangle> {
    let vertices = [number(node, "v1")?, number(node, "v2")?, number(node, "v3")?];
    let Some(first) = optional_number(node, "p1")? else {
        return Ok(Triangle { vertices, properties: own_group.map(|group| (group, [own_index; 3])) });
    };
    let indices = [first, optional_number(node, "p2")?.unwrap_or(first), optional_number(node, "p3")?.unwrap_or(first)];
    let group = optional_number(node, "pid")?.or(own_group);
    Ok(Triangle { vertices, properties: group.map(|group| (group, indices)) })
}

/// What makes two corners one vertex.
#[derive(PartialEq, Eq, Hash)]
struct SplitKey {
    vertex: u32,
    color_bits: [u32; 3],
    uv_bits: [u32; 2],
}

#[derive(Default)]
struct MeshBuilder {
    stored: SceneMesh,
    positions: Vec<DVec3>,
    triangulator: Triangulator,
    slots: HashMap<Option<MaterialId>, u32>,
    /// What each vertex of the file first became. Most are never split, and so need no hashing.
    first_copies: Vec<Option<u32>>,
    further_copies: HashMap<SplitKey, u32>,
}

impl MeshBuilder {
    fn add(&mut self, triangle: &Triangle, positions: &[DVec3], properties: &Properties) -> Result<()> {
        let paints = match triangle.properties {
            Some((group, indices)) => indices.map(|index| properties.paint(group, index)),
            None => [Paint::NONE; 3],
        };
        self.first_copies.resize(positions.len(), None);
        let mut corners = triangle.vertices;
        for (corner, paint) in corners.iter_mut().zip(&paints) {
            let Some(&position) = positions.get(*corner as usize) else {
                return Err(vertex_out_of_range((*corner).into(), positions.len() as u64));
            };
            *corner = self.find_or_add_vertex(*corner, position, paint);
        }
        self.triangulator.add(&corners, &self.positions);
        let slot = self.slots.entry(paints[0].material).or_insert_with(|| {
            self.stored.materials.push(paints[0].material);
            self.stored.materials.len() as u32 - 1
        });
        self.stored.mesh.slots.resize(self.triangulator.triangles.len(), *slot);
        Ok(())
    }

    fn find_or_add_vertex(&mut self, vertex: u32, position: DVec3, paint: &Paint) -> u32 {
        let Mesh { colors, uvs, .. } = &mut self.stored.mesh;
        let next = self.positions.len() as u32;
        let mut copy = *self.first_copies[vertex as usize].get_or_insert(next);
        if copy != next && (colors[copy as usize].truncate() != paint.color || uvs[copy as usize] != paint.uv) {
            let key = SplitKey { vertex, color_bits: bytemuck::cast(paint.color), uv_bits: bytemuck::cast(paint.uv) };
            copy = *self.further_copies.entry(key).or_insert(next);
        }
        if copy == next {
            self.positions.push(position);
            colors.push(paint.color.extend(1.0));
            uvs.push(paint.uv);
        }
        copy
    }

    fn finish(self) -> (SceneMesh, usize) {
        let Self { mut stored, positions, triangulator, .. } = self;
        let mesh = &mut stored.mesh;
        if stored.materials.len() == 1 {
            mesh.slots = Vec::new();
        }
        if mesh.colors.iter().all(|color| color.truncate() == Vec3::ONE) {
            mesh.colors = Vec::new();
        }
        if mesh.uvs.iter().all(|&uv| uv == Vec2::ZERO) {
            mesh.uvs = Vec::new();
        }
        let non_finite_faces = triangulator.non_finite_faces;
        triangulator.finish(mesh, &positions);
        set_used_positions(mesh, positions);
        (stored, non_finite_faces)
    }
}
