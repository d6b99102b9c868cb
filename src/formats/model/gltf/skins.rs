//! Linear blend skinning, in the pose that the nodes have.

use super::accessor::{Accessor, MAT4};
use super::document::GltfDocument;
use super::hierarchy::NodeHierarchy;
use crate::scene::handedness;
use crate::{Error, Result};
use glam::{DAffine3, DMat4, Mat4, Vec4};
use gltf::json::{self, Index};

pub struct SkinPose {
    /// From a skinned mesh to the world, by way of each joint.
    pub joint_matrices: Vec<DAffine3>,
    /// Whether the root of the skeleton is mirrored, so that the front of a face is its clockwise side.
    pub is_mirrored: bool,
}

impl SkinPose {
    pub fn new(document: &GltfDocument, skin: Index<json::Skin>, hierarchy: &NodeHierarchy) -> Result<Self> {
        let skin = document.get(skin)?;
        let root = skin.skeleton.or_else(|| hierarchy.common_ancestor(&skin.joints));
        let root_transform = root.and_then(|root| hierarchy.global_transform(root)).unwrap_or_default();
        let is_mirrored = handedness(&root_transform.matrix3) < 0.0;
        Ok(Self { joint_matrices: joint_matrices(document, skin, hierarchy)?, is_mirrored })
    }
}

fn joint_matrices(document: &GltfDocument, skin: &json::Skin, hierarchy: &NodeHierarchy) -> Result<Vec<DAffine3>> {
    let inverse_binds = Accessor::open_optional(document, skin.inverse_bind_matrices, &[MAT4], skin.joints.len())?;
    let mut matrices = Vec::with_capacity(skin.joints.len());
    for (joint, &node) in skin.joints.iter().enumerate() {
        document.get(node)?;
        let global = hierarchy.global_transform(node).unwrap_or_else(|| document.local_transform(node));
        let inverse_bind = inverse_binds.as_ref().map_or(Mat4::IDENTITY, |all| all.matrix(joint));
        matrices.push(global * DAffine3::from_mat4(inverse_bind.as_dmat4()));
    }
    Ok(matrices)
}

/// The weighted mean of the joint matrices of one vertex.
#[derive(Clone, Copy)]
pub struct JointBlend {
    weighted_sum: DMat4,
    total_weight: f64,
}

impl JointBlend {
    pub const EMPTY: Self = Self { weighted_sum: DMat4::ZERO, total_weight: 0.0 };

    /// Adds an element of a `JOINTS_n` attribute, with that of `WEIGHTS_n`.
    pub fn add(&mut self, joints: Vec4, weights: Vec4, matrices: &[DAffine3]) -> Result<()> {
        for (joint, weight) in joints.to_array().into_iter().zip(weights.to_array()) {
            if weight > 0.0 {
                let Some(&matrix) = matrices.get(joint as usize) else {
                    return Err(Error::malformed(format!("a vertex uses joint {joint}, which its skin lacks")));
                };
                self.weighted_sum += DMat4::from(matrix) * f64::from(weight);
                self.total_weight += f64::from(weight);
            }
        }
        Ok(())
    }

    /// The skin matrix, unless no joint has any weight.
    pub fn mean(&self) -> Option<DAffine3> {
        (self.total_weight > 0.0).then(|| DAffine3::from_mat4(self.weighted_sum / self.total_weight))
    }
}
