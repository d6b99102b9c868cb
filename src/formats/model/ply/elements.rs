//! The `vertex`, `face` and `tristrips` elements, under the names that programs give their properties.

use super::body::{PlyBody, PlyRecord};
use crate::formats::model::errors::vertex_out_of_range;
use crate::formats::model::vertices::{finite_uv, unit_normal};
use crate::{Error, Result};
use foldhash::HashMap;
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::ply::{ElementDef, PropertyType, ScalarType};
use std::ops::Range;

const NORMAL_NAMES: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const UV_NAMES: [[&str; 2]; 4] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
const COLOR_NAMES: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
/// The index between one triangle strip and the next.
const STRIP_RESTART: f64 = -1.0;

/// The attributes of the vertices. Those that a file lacks are empty.
#[derive(Default)]
pub struct PlyVertices {
    pub positions: Vec<DVec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// In sRGB.
    pub colors: Vec<Vec4>,
}

/// What makes two corners one vertex.
#[derive(PartialEq, Eq, Hash)]
struct SplitKey {
    vertex: usize,
    uv_bits: Option<[u32; 2]>,
    color_bits: Option<[u32; 4]>,
}

impl PlyVertices {
    pub fn read(&mut self, element: &ElementDef, body: &mut PlyBody) -> Result<()> {
        let Some(position) = find_properties(element, &[["x", "y", "z"]]) else {
            return Err(Error::malformed("the vertices need the properties x, y and z"));
        };
        let normal = find_properties(element, &NORMAL_NAMES);
        let uv = find_properties(element, &UV_NAMES);
        let color = ColorProperties::find(element);
        body.read_element(element, |record| {
            self.positions.push(record.scalars(position).into());
            if let Some(normal) = normal {
                self.normals.push(unit_normal(record.scalars(normal).into()));
            }
            if let Some(uv) = uv {
                self.uvs.push(narrow_uv(record.scalars(uv)));
            }
            if let Some(color) = &color {
                self.colors.push(color.read(record));
            }
            Ok(())
        })
    }

    /// Moves the UVs and colours of faces onto vertices, which are split where those differ.
    pub fn with_attributes_of(self, faces: &mut PlyFaces) -> Self {
        if !self.colors.is_empty() || faces.colors.len() != faces.count() {
            faces.colors.clear();
        }
        if faces.uvs.len() != faces.corners.len() {
            faces.uvs.clear();
        }
        if faces.colors.is_empty() && faces.uvs.is_empty() {
            return self;
        }
        let mut split = Self::default();
        let mut new_vertices = HashMap::default();
        for face in 0..faces.count() {
            for corner in faces.corner_range(face) {
                let vertex = faces.corners[corner] as usize;
                let uv = faces.uvs.get(corner).or(self.uvs.get(vertex)).copied();
                let color = faces.colors.get(face).or(self.colors.get(vertex)).copied();
                let key = SplitKey { vertex, uv_bits: uv.map(bytemuck::cast), color_bits: color.map(bytemuck::cast) };
                faces.corners[corner] = *new_vertices.entry(key).or_insert_with(|| {
                    split.positions.push(self.positions[vertex]);
                    split.normals.extend(self.normals.get(vertex));
                    split.uvs.extend(uv);
                    split.colors.extend(color);
                    split.positions.len() as u32 - 1
                });
            }
        }
        split
    }
}

/// Polygons, which may come before their vertices.
#[derive(Default)]
pub struct PlyFaces {
    /// The vertex of each corner.
    corners: Vec<u32>,
    /// Where each face's corners end.
    ends: Vec<usize>,
    /// For each corner.
    uvs: Vec<Vec2>,
    /// For each face.
    colors: Vec<Vec4>,
    /// For each face.
    textures: Vec<u32>,
}

impl PlyFaces {
    /// Adds a `face` or `tristrips` element.
    pub fn read(&mut self, element: &ElementDef, body: &mut PlyBody, vertex_count: u64) -> Result<()> {
        let indices = find_property(element, "vertex_indices").or(find_property(element, "vertex_index"));
        let Some(indices) = indices else {
            if element.count == 0 {
                return Ok(());
            }
            return Err(Error::malformed("the faces need the property vertex_indices"));
        };
        let uvs = find_property(element, "texcoord");
        let texture = find_property(element, "texnumber");
        let color = ColorProperties::find(element);
        let has_strips = element.name == "tristrips";
        let is_valid = |index| (0.0..vertex_count as f64).contains(&index) || (has_strips && index == STRIP_RESTART);
        body.read_element(element, |record| {
            let indices = record.list(indices);
            if let Some(&index) = indices.iter().find(|&&index| !is_valid(index)) {
                return Err(vertex_out_of_range(index, vertex_count));
            }
            if has_strips {
                self.add_strips(indices);
                return Ok(());
            }
            self.add_polygon(indices);
            if let Some(uvs) = uvs {
                let pairs = record.list(uvs).as_chunks().0;
                self.uvs.extend(pairs.iter().copied().map(narrow_uv));
                self.uvs.resize(self.corners.len(), Vec2::ZERO);
            }
            if let Some(color) = &color {
                self.colors.push(color.read(record));
            }
            if let Some(texture) = texture {
                self.textures.push(record.scalar(texture) as u32);
            }
            Ok(())
        })
    }

    fn add_polygon(&mut self, polygon: &[f64]) {
        self.corners.extend(polygon.iter().map(|&index| index as u32));
        self.ends.push(self.corners.len());
    }

    fn add_strips(&mut self, indices: &[f64]) {
        for strip in indices.split(|&index| index == STRIP_RESTART) {
            for (step, &[a, b, c]) in strip.array_windows().enumerate() {
                let triangle = if step % 2 == 0 { [a, b, c] } else { [b, a, c] };
                self.add_polygon(&triangle);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// A face's vertices.
    #[inline]
    pub fn polygon(&self, face: usize) -> &[u32] {
        &self.corners[self.corner_range(face)]
    }

    /// Which of the header's textures a face asks for.
    pub fn texture(&self, face: usize) -> u32 {
        self.textures.get(face).copied().unwrap_or(0)
    }

    #[inline]
    fn corner_range(&self, face: usize) -> Range<usize> {
        let start = if face == 0 { 0 } else { self.ends[face - 1] };
        start..self.ends[face]
    }
}

/// Where an element has its colour, and in what range.
struct ColorProperties {
    channels: [usize; 3],
    white: f64,
}

impl ColorProperties {
    fn find(element: &ElementDef) -> Option<Self> {
        let channels = find_properties(element, &COLOR_NAMES)?;
        let white = match element.properties.values().nth(channels[0])?.data_type {
            PropertyType::Scalar(ScalarType::Float | ScalarType::Double) => 1.0,
            PropertyType::Scalar(ScalarType::UShort) => 65535.0,
            _ => 255.0,
        };
        Some(Self { channels, white })
    }

    #[inline]
    fn read(&self, record: &PlyRecord) -> Vec4 {
        let color = DVec3::from(record.scalars(self.channels)) / self.white;
        color.as_vec3().extend(1.0)
    }
}

fn find_property(element: &ElementDef, name: &str) -> Option<usize> {
    element.properties.keys().position(|key| key.eq_ignore_ascii_case(name))
}

/// The first set of names that an element has in full.
fn find_properties<const N: usize>(element: &ElementDef, choices: &[[&str; N]]) -> Option<[usize; N]> {
    choices.iter().find_map(|names| {
        let mut properties = [0; N];
        for (property, name) in properties.iter_mut().zip(names) {
            *property = find_property(element, name)?;
        }
        Some(properties)
    })
}

#[inline]
fn narrow_uv(uv: [f64; 2]) -> Vec2 {
    finite_uv(DVec2::from(uv).as_vec2())
}
