//! The nodes that are drawn, and the meshes that they share.
//!
//! Each goes straight under the root, since FBX has ways of inheriting scale that no tree of matrices can express.

use super::materials::FbxMaterials;
use super::meshes::build;
use super::pose::{affine, skin_of};
use crate::formats::Files;
use crate::formats::model::corners::{BuiltMesh, UvNames, add_tangents};
use crate::formats::model::materials::vertex_color_material;
use crate::formats::model::triangulator::check_faces_left;
use crate::math::parallel;
use crate::scene::{MaterialId, MeshId, Node, Scene, SceneMesh};
use crate::{Error, Result, limits};
use glam::DAffine3;
use std::collections::BTreeMap;
use std::path::Path;

/// A NURBS surface is cut into so many faces along each span.
const FACES_PER_SPAN: usize = 4;

/// Nodes that agree on this share a mesh.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MeshKey {
    geometry: Geometry,
    /// By their places in the file's list.
    materials: Vec<usize>,
}

/// A place in one of the file's lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Geometry {
    Mesh(usize),
    Nurbs(usize),
}

pub fn add_nodes(scene: &mut Scene, fbx: &ufbx::SceneRoot, path: &Path, files: &Files) -> Result<()> {
    let users = nodes_by_mesh(fbx);
    let keys: Vec<&MeshKey> = users.keys().collect();
    limits::TRIANGLES.check(keys.iter().map(|key| triangle_count(fbx, key.geometry)).fold(0, u64::saturating_add))?;
    let used = keys.iter().flat_map(|key| key.materials.iter().copied()).collect();
    let materials = FbxMaterials::add_to_scene(scene, fbx, &used, path, files)?;
    let meshes = parallel::map_slice(&keys, 1, |key| build_mesh(fbx, key, &materials, scene));

    let (mut triangles, mut non_finite_faces) = (0, 0);
    let mut vertex_colors_alone = None;
    for ((key, nodes), built) in users.iter().zip(meshes) {
        let built = built?;
        triangles += built.mesh.triangles.len();
        non_finite_faces += built.non_finite_faces;
        if built.mesh.triangles.is_empty() {
            continue;
        }
        let mut slots = slot_materials(key, &materials);
        if !built.mesh.colors.is_empty() {
            for slot in &mut slots {
                let id = slot.unwrap_or_else(|| {
                    *vertex_colors_alone.get_or_insert_with(|| scene.add_material(vertex_color_material()))
                });
                // Beside an image they are mostly masks for a game's shader.
                scene[id].vertex_colors = scene[id].color.texture.is_none();
                *slot = Some(id);
            }
        }
        let name = nodes[0].element.name.to_string();
        let mesh = scene.add_mesh(SceneMesh { name, mesh: built.mesh, materials: slots, exact: None });
        place(scene, mesh, nodes);
    }
    check_faces_left(triangles, non_finite_faces, path, files)
}

fn place(scene: &mut Scene, mesh: MeshId, nodes: &[&ufbx::Node]) {
    for node in nodes {
        // Its bones alone place a skinned mesh.
        let is_skinned = node.mesh.as_deref().and_then(skin_of).is_some();
        let transform = if is_skinned { DAffine3::IDENTITY } else { affine(&node.geometry_to_world) };
        scene.place(Node { name: node.element.name.to_string(), transform, mesh: Some(mesh), ..Node::default() });
        if is_skinned {
            break;
        }
    }
}

fn nodes_by_mesh(fbx: &ufbx::Scene) -> BTreeMap<MeshKey, Vec<&ufbx::Node>> {
    let mut users: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for node in visible_nodes(fbx) {
        let Some(geometry) = geometry_of(node) else { continue };
        let materials = node.materials.iter().map(|material| material.element.typed_id as usize).collect();
        users.entry(MeshKey { geometry, materials }).or_default().push(node);
    }
    users
}

fn geometry_of(node: &ufbx::Node) -> Option<Geometry> {
    if let Some(mesh) = &node.mesh {
        return Some(Geometry::Mesh(mesh.element.typed_id as usize));
    }
    let surface = ufbx::as_nurbs_surface(node.attrib.as_deref()?)?;
    Some(Geometry::Nurbs(surface.element.typed_id as usize))
}

/// Leaves out what is hidden by itself, by a node above it or by its layer, and all but the finest level of detail.
fn visible_nodes(fbx: &ufbx::Scene) -> Vec<&ufbx::Node> {
    let mut is_on_hidden_layer = vec![false; fbx.nodes.len()];
    for layer in fbx.display_layers.iter().filter(|layer| !layer.visible) {
        for node in &layer.nodes {
            is_on_hidden_layer[node.element.typed_id as usize] = true;
        }
    }
    let mut visible = Vec::new();
    let mut stack: Vec<&ufbx::Node> = vec![&fbx.root_node];
    while let Some(node) = stack.pop() {
        if !is_visible(node) || is_on_hidden_layer[node.element.typed_id as usize] {
            continue;
        }
        visible.push(node);
        let shown = if node.attrib_type == ufbx::ElementType::LodGroup { 1 } else { usize::MAX };
        stack.extend(node.children.iter().take(shown).rev().map(|child| &**child));
    }
    visible
}

/// ufbx takes the 100 of files before version 6 for hidden.
fn is_visible(node: &ufbx::Node) -> bool {
    node.visible || ufbx::find_prop(&node.element.props, "Visibility").is_some_and(|share| share.value_vec4.x > 0.0)
}

fn triangle_count(fbx: &ufbx::Scene, geometry: Geometry) -> u64 {
    match geometry {
        Geometry::Mesh(index) => fbx.meshes[index].num_triangles as u64,
        Geometry::Nurbs(index) => {
            let surface = &fbx.nurbs_surfaces[index];
            let faces_along = |basis: &ufbx::NurbsBasis| (basis.spans.len() * FACES_PER_SPAN) as u64;
            faces_along(&surface.basis_u).saturating_mul(2 * faces_along(&surface.basis_v))
        }
    }
}

fn slot_materials(key: &MeshKey, materials: &FbxMaterials) -> Vec<Option<MaterialId>> {
    let slots: Vec<_> = key.materials.iter().map(|&index| Some(materials.get(index).id)).collect();
    if slots.is_empty() { vec![None] } else { slots }
}

fn build_mesh(fbx: &ufbx::Scene, key: &MeshKey, materials: &FbxMaterials, scene: &Scene) -> Result<BuiltMesh> {
    let no_names = UvNames::default();
    let mut uv_names: Vec<_> = key.materials.iter().map(|&index| &materials.get(index).uv_names).collect();
    if uv_names.is_empty() {
        uv_names.push(&no_names);
    }
    let mut built = match key.geometry {
        Geometry::Mesh(index) => build(&fbx.meshes[index], &uv_names),
        Geometry::Nurbs(index) => build(&*tessellate(&fbx.nurbs_surfaces[index])?, &uv_names),
    };
    add_tangents(&mut built.mesh, &slot_materials(key, materials), &scene.materials);
    Ok(built)
}

fn tessellate(surface: &ufbx::NurbsSurface) -> Result<ufbx::MeshRoot> {
    let damaged = || Error::malformed("a NURBS surface is damaged");
    // ufbx crashes on knots that enclose nothing or are infinite.
    let is_sound =
        |basis: &ufbx::NurbsBasis| basis.spans.len() > 1 && basis.knot_vector.iter().all(|knot| knot.is_finite());
    if !is_sound(&surface.basis_u) || !is_sound(&surface.basis_v) {
        return Err(damaged());
    }
    let options = ufbx::TessellateSurfaceOpts {
        span_subdivision_u: FACES_PER_SPAN,
        span_subdivision_v: FACES_PER_SPAN,
        ..Default::default()
    };
    ufbx::tessellate_nurbs_surface(surface, options).map_err(|_| damaged())
}
