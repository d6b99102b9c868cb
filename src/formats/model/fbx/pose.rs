//! Blend shapes and skins, in the pose that the file was saved in.

use crate::formats::model::vertices::unit_normal;
use crate::scene::handedness;
use glam::{DAffine3, DMat3, DVec3, Vec3};

/// The points of a mesh once it is deformed. Those of a skinned mesh are in the world's space.
pub struct Pose {
    pub points: Vec<DVec3>,
    /// Whether blend shapes have moved any, so that the file's normals no longer fit.
    pub is_morphed: bool,
    /// For each point of a skinned mesh.
    normal_matrices: Vec<DMat3>,
}

impl Pose {
    pub fn new(mesh: &ufbx::Mesh) -> Self {
        let mut morphed = mesh.vertices.to_vec();
        for blend in &mesh.blend_deformers {
            ufbx::add_blend_vertex_offsets(blend, &mut morphed, 1.0);
        }
        let mut points: Vec<DVec3> = morphed.into_iter().map(vector).collect();
        let is_morphed = points.iter().zip(&mesh.vertices).any(|(&point, &rest)| point != vector(rest));

        let mut normal_matrices = Vec::new();
        if let Some((skin, node)) = skin_of(mesh) {
            for (index, point) in points.iter_mut().enumerate() {
                let transform = affine(&ufbx::get_skin_vertex_matrix(skin, index, &node.geometry_to_world));
                *point = transform.transform_point3(*point);
                normal_matrices.push(transform.matrix3.inverse().transpose());
            }
        }
        Self { points, is_morphed, normal_matrices }
    }

    pub fn normal(&self, point: u32, normal: DVec3) -> Vec3 {
        unit_normal(self.normal_matrices.get(point as usize).map_or(normal, |matrix| matrix * normal))
    }

    /// Whether the skin turns the order of every face's corners around.
    pub fn is_mirrored(&self) -> bool {
        self.normal_matrices.first().is_some_and(|matrix| handedness(matrix) < 0.0)
    }
}

/// A mesh's skin, and the node that places the points that no bone moves.
pub fn skin_of(mesh: &ufbx::Mesh) -> Option<(&ufbx::SkinDeformer, &ufbx::Node)> {
    let skin = mesh.skin_deformers.first().filter(|skin| skin.vertices.len() >= mesh.vertices.len())?;
    Some((skin, mesh.element.instances.first()?))
}

pub fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

pub fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}
