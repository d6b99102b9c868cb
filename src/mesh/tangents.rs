//! MikkTSpace tangents, which are what normal maps are baked against.

use super::Mesh;
use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use foldhash::HashMap;
use glam::{Vec3, Vec4};

impl Mesh {
    /// Gives tangents to the smooth faces of the slots that want them. Vertices are split where tangents differ,
    /// as along the line at which a texture is mirrored.
    pub(crate) fn generate_tangents(&mut self, is_wanted: impl Fn(usize) -> bool) {
        if self.uvs.is_empty() || self.normals.is_empty() {
            return;
        }
        let mut faces = Vec::new();
        for face in 0..self.triangles.len() {
            if is_wanted(self.slot(face)) && self.is_smooth(face) {
                faces.push(face);
            }
        }
        if !faces.is_empty() {
            self.generate_tangents_of(&faces);
        }
    }

    fn is_smooth(&self, face: usize) -> bool {
        self.triangles[face].iter().all(|&vertex| self.normals[vertex as usize] != Vec3::ZERO)
    }

    fn generate_tangents_of(&mut self, faces: &[usize]) {
        let mut geometry = MikkGeometry { mesh: self, faces, tangents: vec![[Vec4::ZERO; 3]; faces.len()] };
        if bevy_mikktspace::generate_tangents(&mut geometry).is_ok() {
            let corner_tangents = geometry.tangents;
            self.store_tangents(faces, &corner_tangents);
        }
    }

    /// Moves the tangents of some faces' corners to their vertices. A zero stands for none.
    fn store_tangents(&mut self, faces: &[usize], corner_tangents: &[[Vec4; 3]]) {
        self.tangents.resize(self.positions.len(), Vec4::ZERO);
        let mut copies = HashMap::default();
        for (&face, tangents) in faces.iter().zip(corner_tangents) {
            for (corner, &tangent) in tangents.iter().enumerate() {
                if tangent == Vec4::ZERO {
                    continue;
                }
                let mut vertex = self.triangles[face][corner];
                let stored = self.tangents[vertex as usize];
                if stored != Vec4::ZERO && stored != tangent {
                    let key = (vertex, tangent.to_array().map(f32::to_bits));
                    vertex = *copies.entry(key).or_insert_with(|| self.copy_vertex(vertex as usize));
                }
                self.tangents[vertex as usize] = tangent;
                self.triangles[face][corner] = vertex;
            }
        }
    }

    fn copy_vertex(&mut self, vertex: usize) -> u32 {
        self.positions.push(self.positions[vertex]);
        self.normals.push(self.normals[vertex]);
        self.uvs.push(self.uvs[vertex]);
        self.tangents.push(self.tangents[vertex]);
        if let Some(&uv) = self.second_uvs.get(vertex) {
            self.second_uvs.push(uv);
        }
        if let Some(&color) = self.colors.get(vertex) {
            self.colors.push(color);
        }
        self.positions.len() as u32 - 1
    }
}

/// Some faces of a mesh, as MikkTSpace sees them.
struct MikkGeometry<'a> {
    mesh: &'a Mesh,
    faces: &'a [usize],
    tangents: Vec<[Vec4; 3]>,
}

impl MikkGeometry<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.triangles[self.faces[face]][corner] as usize
    }
}

/// Arithmetic that rounds alike on every machine.
struct PortableOps;

impl Ops for PortableOps {
    fn sqrt(value: f32) -> f32 {
        value.sqrt()
    }

    fn acos(value: f32) -> f32 {
        libm::acosf(value)
    }
}

impl Geometry<PortableOps> for MikkGeometry<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.mesh.uvs[self.vertex(face, corner)].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        self.tangents[face][corner] = tangent.filter(|tangent| tangent.is_finite()).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec2;

    #[test]
    fn vertices_split_where_a_texture_is_mirrored() {
        let mut mesh = Mesh::new(vec![Vec3::ZERO, Vec3::Y, Vec3::X, Vec3::NEG_X], vec![[0, 2, 1], [0, 1, 3]]);
        mesh.normals = vec![Vec3::Z; 4];
        mesh.uvs = vec![Vec2::ZERO, Vec2::Y, Vec2::X, Vec2::X];
        mesh.generate_tangents(|_| true);
        assert_eq!(mesh.positions.len(), 6);
        for (triangle, expected) in mesh.triangles.iter().zip([Vec3::X.extend(1.0), Vec3::NEG_X.extend(-1.0)]) {
            assert_eq!(triangle.map(|vertex| mesh.tangents[vertex as usize]), [expected; 3]);
        }
    }
}
