//! From FBX's polygons and their layers to a mesh.

use super::pose::{Pose, vector};
use crate::formats::model::corners::{BuiltMesh, Corner, PolygonBuilder, UvNames};
use crate::formats::model::vertices::{decode_colors, is_grey};
use glam::{DVec2, DVec4, Vec2, Vec3, Vec4};
use xxhash_rust::xxh3::xxh3_64;

/// `slots` has the sets of UVs that each material wants, and is not empty.
pub fn build(fbx: &ufbx::Mesh, slots: &[&UvNames]) -> BuiltMesh {
    let pose = Pose::new(fbx);
    let uv_layers: Vec<_> = slots.iter().map(|names| uv_layers(fbx, names)).collect();
    let has_colors = is_painted(&fbx.vertex_color);
    let corner = |index: usize, slot: usize| {
        let point = fbx.vertex_indices[index];
        let normals = &fbx.vertex_normal;
        Corner {
            point,
            normal: if normals.exists { pose.normal(point, vector(normals[index])) } else { Vec3::ZERO },
            uvs: uv_layers[slot].map(|layer| layer.map_or(Vec2::ZERO, |uvs| uv(uvs[index]))),
            color: if has_colors { color(fbx.vertex_color[index]) } else { Vec4::ONE },
        }
    };

    let mut builder = PolygonBuilder::new(&pose.points);
    for (number, face) in fbx.faces.iter().enumerate() {
        if fbx.face_hole.get(number) == Some(&true) {
            continue;
        }
        let slot = fbx.face_material.get(number).map_or(0, |&slot| slot as usize).min(slots.len() - 1);
        let first = face.index_begin as usize;
        let indices = first..first + face.num_indices as usize;
        builder.add(indices.map(|index| corner(index, slot)), slot as u32);
    }
    let BuiltMesh { mut mesh, non_finite_faces } = builder.finish();
    decode_colors(&mut mesh.colors, Vec3::ONE);
    if pose.is_mirrored() {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    if pose.is_morphed && !mesh.normals.is_empty() {
        // Corners that shared a normal still do, so hard edges stay.
        let groups: Vec<u32> = mesh.normals.iter().map(|normal| xxh3_64(bytemuck::bytes_of(normal)) as u32).collect();
        mesh.smooth_normals_in_groups(|vertex| Some(groups[vertex]));
    }
    BuiltMesh { mesh, non_finite_faces }
}

/// A name that the mesh lacks, such as the usual "default", stands for its first set.
fn uv_layers<'a>(mesh: &'a ufbx::Mesh, UvNames([first, second]): &UvNames) -> [Option<&'a ufbx::VertexVec2>; 2] {
    let layer = |name: &str| {
        let named = mesh.uv_sets.iter().find(|set| set.name == name);
        Some(named.map_or(&mesh.vertex_uv, |set| &set.vertex_uv)).filter(|uvs| uvs.exists)
    };
    [layer(first.as_deref().unwrap_or_default()), second.as_deref().and_then(layer)]
}

/// One grey all over, black above all, is a layer that was added and never painted.
fn is_painted(colors: &ufbx::VertexVec4) -> bool {
    let Some(first) = colors.values.first().map(|&first| color(first)) else { return false };
    colors.exists && (!is_grey(first.truncate()) || colors.values.iter().any(|&other| color(other) != first))
}

fn uv(ufbx::Vec2 { x, y }: ufbx::Vec2) -> Vec2 {
    DVec2::new(x, y).as_vec2()
}

/// Alpha is left out, since games keep all sorts of things in it.
fn color(ufbx::Vec4 { x, y, z, .. }: ufbx::Vec4) -> Vec4 {
    DVec4::new(x, y, z, 1.0).as_vec4()
}
