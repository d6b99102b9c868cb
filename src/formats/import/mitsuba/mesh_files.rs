//! OBJ, PLY and serialized files.

use super::document::Class;
use super::importer::Importer;
use super::materials::{Placement, has_more_than_a_bsdf};
use super::plugin::Plugin;
use super::records::UvLayout;
use super::search_path::read_start;
use crate::Result;
use crate::formats::import::group::{Group, Shown};
use crate::formats::import::value::{Table, Value, table};
use crate::formats::model;
use crate::mesh::Mesh;
use crate::scene::{SceneMesh, is_mirrored};
use foldhash::HashMap;
use glam::{DAffine3, DVec2};
use std::path::Path;

/// An OBJ file names its libraries before its first vertex, and so within about this many bytes.
const OBJ_PREAMBLE_BYTES: u64 = 4096;

impl<'a> Importer<'a, '_> {
    pub fn add_mesh_file(&mut self, shape: Plugin<'a>, group: &mut Group) -> Result<()> {
        let file = shape.file(&self.builder.sources)?;
        let is_obj = shape.kind() == "obj";
        let layout = if shape.flag("flip_tex_coords", is_obj)? { UvLayout::Upward } else { UvLayout::Downward };
        let to_world = shape.transform("to_world")?;
        let placement = Placement { layout, to_world, has_back: true };
        let part = if shape.kind() == "serialized" { Some(shape.count("shape_index", 0)?) } else { None };
        let mut table = self.shading(shape, &file, part.unwrap_or(0), to_world)?;
        if self.has_uv_textures(shape) {
            // Mitsuba takes the barycentric weights for coordinates.
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y];
            let flipped = corners.map(|uv| uv.with_y(1.0 - uv.y));
            table.set("default_uvs", if layout == UvLayout::Upward { flipped } else { corners });
        }
        let is_legacy_obj = is_obj && shape.is_legacy();
        let may_use_library = is_legacy_obj && shape.flag("load_materials", true)?;
        if shape.kind() == "ply" && !shape.flag("srgb", true)? {
            self.warn(shape, format!("`srgb` of {shape} is ignored: vertex colours are taken for sRGB"));
        }
        if is_legacy_obj && self.has_bsdfs_by_material(shape, &file) {
            return self.add_obj_by_material(shape, &file, table, placement, group);
        }
        let bsdf = shape.child(Class::Bsdf);
        let uses_library =
            may_use_library && bsdf.is_none() && !has_more_than_a_bsdf(shape) && self.names_a_library(&file);
        if is_obj && !uses_library {
            table.set("materials", false);
        }
        if let Some(part) = part {
            table.set("part", part);
        }
        let stem = Path::new(&file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mesh = self.builder.mesh(&stem, table.with("file", Value::File(file)), shape.source());
        if uses_library {
            group.add_child(table! { "mesh" => mesh }.placed(to_world), shape.source());
        } else {
            let material = self.material(shape, bsdf, placement)?;
            group.add_instance(Shown::Mesh { mesh, material }, to_world, shape.source());
        }
        Ok(())
    }

    /// Whether a plugin, or any within it, is a texture that lies over texture coordinates.
    fn has_uv_textures(&mut self, plugin: Plugin) -> bool {
        if let Some(&known) = self.made.has_uv_textures.get(&plugin.id) {
            return known;
        }
        let found = matches!(plugin.kind(), "bitmap" | "checkerboard" | "gridtexture")
            || plugin.parts().any(|part| self.has_uv_textures(part));
        self.made.has_uv_textures.insert(plugin.id, found);
        found
    }

    /// The keys that give a mesh its normals. Mitsuba's front is the side that the shading normal points to.
    fn shading(&mut self, shape: Plugin, file: &str, part: u32, to_world: DAffine3) -> Result<Table> {
        let mut table = match shape.optional_number("max_smooth_angle")? {
            _ if shape.flag("face_normals", false)? => table! { "normals" => "flat" },
            Some(degrees) => table! { "crease_angle" => degrees.clamp(0.0, 180.0) },
            None => table! { "normals" => "file-or-smooth", "front" => "normals" },
        };
        // Mitsuba makes normals from the winding in the world, so a mirror turns those inwards. It keeps a file's own.
        let may_keep_normals = table.get("front").is_some();
        let mends_winding = shape.is_legacy() && shape.kind() == "serialized";
        let is_inside_out = is_mirrored(&to_world.matrix3)
            && !mends_winding
            && !(may_keep_normals && self.has_normals(shape, file, part)?);
        if shape.flag("flip_normals", false)? != is_inside_out {
            table.set("flip", true);
        }
        Ok(table)
    }

    fn has_normals(&mut self, shape: Plugin, file: &str, part: u32) -> Result<bool> {
        if !self.made.has_normals.contains_key(file) {
            let sources = &self.builder.sources;
            let path = sources.resolve(file);
            let of_parts = if shape.kind() == "obj" {
                // Our loader makes normals for smoothing groups, which Mitsuba does not read.
                sources.files.read_text(&path).map(|text| vec![has_statement(&text, b"vn")])
            } else {
                let model = model::load(&path, sources.files);
                model.map(|model| model.meshes.iter().map(|part| !part.mesh.normals.is_empty()).collect())
            };
            self.made.has_normals.insert(file.to_owned(), of_parts.map_err(|error| shape.blame(error))?);
        }
        Ok(self.made.has_normals[file].get(part as usize) == Some(&true))
    }

    fn names_a_library(&self, file: &str) -> bool {
        let start = read_start(&self.builder.sources.resolve(file), OBJ_PREAMBLE_BYTES).unwrap_or_default();
        has_statement(&start, b"mtllib")
    }

    /// A lone BSDF is for the whole mesh, unless it has the name of one of its materials. Exporters call it `bsdf`.
    fn has_bsdfs_by_material(&self, shape: Plugin, file: &str) -> bool {
        let names: Vec<&str> = shape.children_with_names(Class::Bsdf).map(|(name, _)| name).collect();
        match names[..] {
            [] | ["" | "bsdf"] => false,
            [name] => {
                let sources = &self.builder.sources;
                let text = sources.files.read_text(&sources.resolve(file)).unwrap_or_default();
                statements(&text, b"usemtl").any(|material| material == name.as_bytes())
            }
            _ => true,
        }
    }

    /// In Mitsuba 0.6, each BSDF of an OBJ file may have the name of one of its materials. A node of ours has only one,
    /// so the mesh is cut up.
    fn add_obj_by_material(
        &mut self,
        shape: Plugin<'a>,
        file: &str,
        shading: Table,
        placement: Placement,
        group: &mut Group,
    ) -> Result<()> {
        let bsdfs: HashMap<&str, Plugin> = shape.children_with_names(Class::Bsdf).collect();
        let sources = &self.builder.sources;
        let model = model::load(&sources.resolve(file), sources.files).map_err(|error| shape.blame(error))?;
        for SceneMesh { mesh, materials, .. } in &model.meshes {
            for (slot, part) in split_by_slot(mesh).iter().enumerate().filter(|(_, part)| !part.triangles.is_empty()) {
                let name = materials.get(slot).copied().flatten().map_or("", |material| &model[material].name);
                let bsdf = bsdfs.get(name).or(bsdfs.get("")).copied();
                if bsdf.is_none() {
                    self.warn(shape, format!("no BSDF is named for the material `{name}` of `{file}`: it is grey"));
                }
                let to_world = placement.to_world * DAffine3::from_translation(mesh.origin);
                let material = self.material(shape, bsdf, Placement { to_world, ..placement })?;
                let table = shading.clone().with("file", self.builder.mesh_file(part));
                let mesh = self.builder.mesh(name, table, shape.source());
                group.add_instance(Shown::Mesh { mesh, material }, to_world, shape.source());
            }
        }
        Ok(())
    }
}

/// What follows a keyword, on each line that starts with it.
fn statements<'a>(obj: &'a [u8], keyword: &[u8]) -> impl Iterator<Item = &'a [u8]> {
    let lines = obj.split(|byte| matches!(byte, b'\n' | b'\r'));
    lines.filter_map(move |line| Some(line.trim_ascii_start().strip_prefix(keyword)?.trim_ascii()))
}

fn has_statement(obj: &[u8], keyword: &[u8]) -> bool {
    statements(obj, keyword).next().is_some()
}

/// A mesh for each material slot, about the origin of the whole.
fn split_by_slot(mesh: &Mesh) -> Vec<Mesh> {
    let count = mesh.slots.iter().max().map_or(1, |&last| last as usize + 1);
    let mut parts = vec![Mesh::default(); count];
    let mut copies: HashMap<[usize; 2], u32> = HashMap::default();
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let slot = mesh.slot(index);
        let part = &mut parts[slot];
        let corners = triangle.map(|vertex| vertex as usize).map(|vertex| {
            *copies.entry([slot, vertex]).or_insert_with(|| {
                part.positions.push(mesh.positions[vertex]);
                part.normals.extend(mesh.normals.get(vertex));
                part.uvs.extend(mesh.uvs.get(vertex));
                part.positions.len() as u32 - 1
            })
        });
        part.triangles.push(corners);
    }
    parts
}
