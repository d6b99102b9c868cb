//! The MTL file beside an OBJ file. MTL's common extension for physical materials is used.

use super::nearest::{is_on_second_uvs, nearest_material, without_pattern};
use super::texture_file::{MapContent, TextureFile};
use crate::Result;
use crate::formats::FileSet;
use crate::formats::model::mtl_anisotropy::MtlAnisotropy;
use crate::math::parallel;
use crate::picture::Bitmap;
use crate::scene::{Alpha, Material, Pbr, Relief, Surface, Texture, TextureEncoding, Textured, Wrap};
use foldhash::HashSet;
use glam::{Vec2, Vec3};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Tells our reader that the values are exact, where it must allow for the habits of other programs.
const SIGNATURE: &str = "# raywright";

/// A material library that is about to be written.
pub struct MtlFile {
    path: PathBuf,
    /// The name of each slot's material. There are none if no slot has a material.
    names: Vec<String>,
    lines: Vec<String>,
    images: Vec<TextureFile>,
    has_rotated_textures: bool,
}

impl MtlFile {
    pub fn new(mesh_path: &Path, slots: &[Option<&Material>]) -> Self {
        let path = mesh_path.with_extension("mtl");
        let mut library =
            Self { path, names: Vec::new(), lines: Vec::new(), images: Vec::new(), has_rotated_textures: false };
        if slots.iter().flatten().all(|material| is_made_up(material)) {
            return library;
        }
        let mut taken = HashSet::default();
        for (slot, material) in slots.iter().enumerate() {
            let name = unique_name(*material, slot, &mut taken);
            library.lines.push(format!("\nnewmtl {name}"));
            library.names.push(name);
            match material {
                Some(material) => library.describe(&nearest_material(material)),
                None => library.color("Kd", Material::default().color.value),
            }
        }
        library
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// What the OBJ file calls it.
    pub fn name(&self) -> String {
        file_name(&self.path)
    }

    pub fn material_name(&self, slot: usize) -> Option<&str> {
        self.names.get(slot).map(String::as_str)
    }

    /// Every file that [`Self::add_to`] writes.
    pub fn paths(&self) -> Vec<&Path> {
        let mut paths: Vec<&Path> = self.images.iter().map(|image| image.path.as_path()).collect();
        if !self.is_empty() {
            paths.push(&self.path);
        }
        paths
    }

    pub fn check_textures(&self) -> Result<()> {
        self.images.iter().try_for_each(TextureFile::check)
    }

    pub fn has_rotated_textures(&self) -> bool {
        self.has_rotated_textures
    }

    pub fn add_to(&self, files: &FileSet) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        for outcome in parallel::map_slice(&self.images, 1, |image| image.add_to(files)) {
            outcome?;
        }
        files.add(&self.path, |file| writeln!(file, "{SIGNATURE}\n{}", self.lines.join("\n")))
    }

    fn describe(&mut self, material: &Material) {
        let color = without_pattern(&material.color, Textured::<Vec3>::at);
        let emission = without_pattern(&material.emission, Textured::<Vec3>::at);
        self.color("Kd", if color.texture.is_some() { Vec3::ONE } else { color.value });
        self.map("map_Kd", color.texture.as_ref(), MapContent::Color { factor: color.value });
        if material.emits() && !emission.texture.as_ref().is_some_and(is_on_second_uvs) {
            self.color("Ke", emission.value);
            self.map("map_Ke", emission.texture.as_ref(), MapContent::Color { factor: Vec3::ONE });
        }
        match &material.surface {
            Surface::Metal { roughness } => self.lines.push(format!("illum 2\nPm 1\nPr {roughness}")),
            Surface::Glass(glass) => {
                self.lines.push(format!("illum 7\nd 0.1\nNi {}\nPr {}", glass.ior, glass.roughness))
            }
            Surface::Pbr(pbr) => self.describe_pbr(pbr),
            _ => self.lines.push("illum 1".into()),
        }
        // Glass has taken `d` for its transmission.
        let is_glass = match &material.surface {
            Surface::Pbr(pbr) => pbr.transmission.value > 0.0,
            other => matches!(other, Surface::Glass(_)),
        };
        if material.alpha != Alpha::Opaque && !is_glass {
            self.number("d", &material.opacity);
        }
        if let Some(relief) = &material.relief {
            self.relief(relief);
        }
    }

    fn describe_pbr(&mut self, pbr: &Pbr) {
        let specular_color = without_pattern(&pbr.specular_color, Textured::<Vec3>::at);
        self.color("Ks", specular_color.value * (pbr.specular / 2.0));
        self.map("map_Ks", specular_color.texture.as_ref(), MapContent::Color { factor: Vec3::ONE });
        self.lines.push(format!("Ni {}", pbr.ior));
        self.number("Pm", &pbr.metallic);
        self.roughness(pbr);
        if pbr.coat.value > 0.0 {
            self.lines.push(format!("Pc {}\nPcr {}", pbr.coat.value, pbr.coat_roughness.value));
        }
        if pbr.sheen.value != Vec3::ZERO {
            let sheen = without_pattern(&pbr.sheen, Textured::<Vec3>::at);
            self.lines.push(format!("Ps {}", sheen.value.max_element()));
            self.map("map_Ps", sheen.texture.as_ref(), MapContent::Color { factor: sheen.value });
        }
        if pbr.transmission.value > 0.0 {
            // The illumination models of glass that refracts, and of glass that does not.
            let model = if pbr.volume.is_some() { 7 } else { 4 };
            self.lines.push(format!("illum {model}\nd {}", 1.0 - pbr.transmission.value));
        } else {
            self.lines.push("illum 2".into());
        }
    }

    /// With the anisotropy, which changes what `Pr` means. Glass has none in MTL.
    fn roughness(&mut self, pbr: &Pbr) {
        let mut roughness = without_pattern(&pbr.roughness, Textured::<f32>::at);
        if pbr.anisotropy.strength.value > 0.0 && pbr.transmission.value == 0.0 {
            // As when reading, a map of roughness counts as its middle.
            let share = if roughness.texture.is_some() { 0.5 } else { 1.0 };
            let stated = MtlAnisotropy::nearest(&pbr.anisotropy, share * roughness.value);
            self.lines.push(format!("aniso {}\nanisor {}", stated.amount, stated.turns));
            roughness.value = stated.roughness / share;
        }
        self.number("Pr", &roughness);
    }

    fn relief(&mut self, relief: &Relief) {
        let Some(bitmap) = relief.map().bitmap() else { return };
        match relief {
            Relief::Normals { map, strength } => {
                self.map(&format!("norm -bm {strength}"), Some(map), MapContent::Normals);
            }
            Relief::Bump { map, strength } => {
                // As when reading, `-bm 1` is a height of 1/256 of the image's width.
                let keyword = format!("bump -bm {}", strength * 256.0 / bitmap.size().x as f32);
                self.map(&keyword, Some(map), MapContent::Number { factor: 1.0, channel: map.channel });
            }
        }
    }

    fn color(&mut self, keyword: &str, color: Vec3) {
        self.lines.push(format!("{keyword} {} {} {}", color.x, color.y, color.z));
    }

    fn number(&mut self, keyword: &str, number: &Textured<f32>) {
        let Textured { value, texture } = &without_pattern(number, Textured::<f32>::at);
        if texture.as_ref().is_some_and(is_on_second_uvs) {
            return;
        }
        self.lines.push(format!("{keyword} {}", if texture.is_some() { 1.0 } else { *value }));
        let channel = texture.as_ref().map_or(0, |texture| texture.channel);
        self.map(&format!("map_{keyword}"), texture.as_ref(), MapContent::Number { factor: *value, channel });
    }

    fn map(&mut self, keyword: &str, texture: Option<&Texture>, content: MapContent) {
        let Some(texture) = texture.filter(|texture| !is_on_second_uvs(texture)) else { return };
        let Some(bitmap) = texture.bitmap() else { return };
        let matrix = texture.transform.matrix2;
        self.has_rotated_textures |= matrix.x_axis.y.abs().max(matrix.y_axis.x.abs()) > 1e-6;
        let name = file_name(self.image_path(bitmap, texture.encoding, content));
        self.lines.push(format!("{keyword} {}{name}", map_options(texture)));
    }

    /// Plans an image file, unless an equal one is planned already.
    fn image_path(&mut self, bitmap: &Arc<Bitmap>, encoding: TextureEncoding, content: MapContent) -> &Path {
        let is_same = |image: &TextureFile| {
            Arc::ptr_eq(&image.bitmap, bitmap) && image.encoding == encoding && image.content == content
        };
        let index = self.images.iter().position(is_same).unwrap_or(self.images.len());
        if index == self.images.len() {
            let path = self.path.with_extension(format!("texture{}.png", index + 1));
            self.images.push(TextureFile { path, bitmap: Arc::clone(bitmap), encoding, content });
        }
        &self.images[index].path
    }
}

/// A loader makes up a nameless material for faces that have none, and will do so again.
fn is_made_up(material: &Material) -> bool {
    let is_gltf_default = *material == Material { single_sided: true, ..Material::default() };
    is_gltf_default || (material.name.is_empty() && material.vertex_colors)
}

fn unique_name(material: Option<&Material>, slot: usize, taken: &mut HashSet<String>) -> String {
    let given = material.map_or("default", |material| material.name.trim());
    let mut name = given.replace(|letter: char| letter.is_control() || "#\\".contains(letter), "_");
    if name.is_empty() {
        name = format!("material-{slot}");
    }
    while !taken.insert(name.clone()) {
        name = format!("{name}-{slot}");
    }
    name
}

/// The options of a map statement, each with a space after it.
fn map_options(texture: &Texture) -> String {
    let matrix = texture.transform.matrix2;
    let scale = Vec2::new(matrix.x_axis.x, matrix.y_axis.y);
    let offset = texture.transform.translation;
    let mut options = String::new();
    if scale != Vec2::ONE {
        options += &format!("-s {} {} 1 ", scale.x, scale.y);
    }
    if offset != Vec2::ZERO {
        options += &format!("-o {} {} 0 ", offset.x, offset.y);
    }
    if texture.wrap == [Wrap::Clamp; 2] {
        options += "-clamp on ";
    }
    options
}

/// A file's name as it can stand in a line of text.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "_")
}
