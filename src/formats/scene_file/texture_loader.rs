//! From texture tables to textures. One with a name is built once, and its uses share its parts.

use super::context::ParseContext;
use super::diagnostic::Diagnostic;
use super::form::Located;
use super::texture_nesting::{NamedTextures, find_faults};
use super::textures::{MappingType, OrTexture, TextureTable, TextureType, TextureUse, WrapMode};
use super::transform::rotation;
use super::values::narrow;
use crate::formats::Files;
use crate::math::parallel;
use crate::scene::{Mapping, Noise, Pattern, Texture, TextureMix, Textured, Wrap};
use glam::{Affine2, Affine3A, DMat3, DVec3, Vec3, Vec3Swizzles};
use std::sync::{Arc, OnceLock};

/// The default height of a bump pattern, in cells. Its slopes are then plain to see, and far from grazing.
const BUMP_HEIGHT_IN_CELLS: f32 = 0.1;

/// Shared by all threads of one load.
pub struct TextureLoader<'a> {
    tables: &'a NamedTextures,
    /// Filled by the first thread that asks. Those with a cycle hold its error from the start.
    named: Vec<OnceLock<Result<LoadedTexture, Diagnostic>>>,
    files: &'a Files,
}

#[derive(Clone)]
pub struct LoadedTexture {
    /// It has no texture if a key is lacking, which has been reported.
    pub color: Textured<Vec3>,
    /// A height that suits its finest part as a bump map, if a unit of its coordinates is one of the mesh's.
    bump_height: f32,
}

impl LoadedTexture {
    fn plain(color: Vec3) -> Self {
        Self { color: color.into(), bump_height: f32::INFINITY }
    }

    fn into_number(self) -> Textured<f32> {
        Textured { value: self.color.value.x, texture: self.color.texture }
    }

    /// The default strength of a bump map of it.
    pub fn bump_strength(&self) -> f32 {
        let counts_in_texels = self.color.texture.as_ref().and_then(Texture::bitmap).is_some();
        if counts_in_texels || !self.bump_height.is_finite() { 1.0 } else { self.bump_height }
    }
}

impl<'a> TextureLoader<'a> {
    /// Reports cycles, and textures with too many parts. It reads no files.
    pub fn new(tables: &'a NamedTextures, files: &'a Files, context: &mut ParseContext) -> Self {
        let faults = find_faults(tables);
        context.diagnostics.extend(faults.iter().flatten().cloned());
        let named = faults.into_iter().map(|fault| fault.map_or_default(|fault| Err(fault).into())).collect();
        Self { tables, named, files }
    }

    /// Builds all that have names, used or not, and gives their errors.
    pub fn load_named(&self) -> Vec<Diagnostic> {
        parallel::map(self.tables.len(), 1, |index| self.by_index(index).err()).into_iter().flatten().collect()
    }

    pub fn table<'b>(&'b self, texture: &'b TextureUse) -> &'b TextureTable {
        match texture {
            TextureUse::Named(index) => &self.tables[index.value].1.value,
            TextureUse::Inline(table) => &table.value,
        }
    }

    pub fn load(&self, texture: &TextureUse) -> Result<LoadedTexture, Diagnostic> {
        match texture {
            TextureUse::Named(index) => self.by_index(index.value),
            TextureUse::Inline(table) => self.build(&table.value),
        }
    }

    /// A texture alone, without its `factor`.
    pub fn map(&self, given: &Option<TextureUse>) -> Result<Option<Texture>, Diagnostic> {
        given.as_ref().map_or(Ok(None), |texture| Ok(self.load(texture)?.color.texture))
    }

    pub fn colors(&self, given: &Option<OrTexture<Vec3>>, default: f32) -> Result<Textured<Vec3>, Diagnostic> {
        given.as_ref().map_or(Ok(Vec3::splat(default).into()), |color| Ok(self.color_part(color)?.color))
    }

    pub fn numbers(&self, given: &Option<OrTexture<f64>>, default: f32) -> Result<Textured<f32>, Diagnostic> {
        Ok(self.number_part(given, default)?.into_number())
    }

    fn color_part(&self, given: &OrTexture<Vec3>) -> Result<LoadedTexture, Diagnostic> {
        match given {
            OrTexture::Plain(color) => Ok(LoadedTexture::plain(*color)),
            OrTexture::Texture(texture) => self.load(texture),
        }
    }

    fn number_part(&self, given: &Option<OrTexture<f64>>, default: f32) -> Result<LoadedTexture, Diagnostic> {
        match given {
            None => Ok(LoadedTexture::plain(Vec3::splat(default))),
            Some(OrTexture::Plain(number)) => Ok(LoadedTexture::plain(Vec3::splat(*number as f32))),
            Some(OrTexture::Texture(texture)) => self.load(texture),
        }
    }

    fn by_index(&self, index: usize) -> Result<LoadedTexture, Diagnostic> {
        // Building must stay off rayon's pool: a thread that waited there could pick up a task that wants this texture.
        self.named[index].get_or_init(|| self.build(&self.tables[index].1.value)).clone()
    }

    fn build(&self, table: &TextureTable) -> Result<LoadedTexture, Diagnostic> {
        let mut loaded = match self.pattern(table)? {
            Some(pattern) => lay_out(pattern, table),
            None => self.number_part(&table.amount, 0.5)?,
        };
        if let Some(given) = &table.colors {
            let mut bump_height = loaded.bump_height;
            let mut colors = Vec::with_capacity(given.len());
            for color in given {
                let part = self.color_part(color)?;
                bump_height = bump_height.min(part.bump_height);
                colors.push(part.color);
            }
            let pattern = if table.kind() == TextureType::Product {
                colors.try_into().ok().map(|factors| Pattern::Product(Arc::new(factors)))
            } else {
                Some(Pattern::Mix(Arc::new(TextureMix { colors, amount: loaded.into_number() })))
            };
            let color = Textured { value: Vec3::ONE, texture: pattern.map(Texture::from) };
            loaded = LoadedTexture { color, bump_height };
        }
        loaded.color.value = table.factor.unwrap_or(Vec3::ONE);
        if let Some(texture) = &mut loaded.color.texture {
            texture.channel = table.channel.map_or(0, |channel| channel as usize);
        }
        Ok(loaded)
    }

    /// `None` for a mix or a product, which have only parts.
    fn pattern(&self, table: &TextureTable) -> Result<Option<Pattern>, Diagnostic> {
        Ok(Some(match (table.kind(), &table.image) {
            (TextureType::Image, Some(Located { value: path, location })) => {
                Pattern::Image(self.files.image(path).map_err(|error| location.blame(error))?)
            }
            (TextureType::Image | TextureType::Mix | TextureType::Product, _) => return Ok(None),
            (TextureType::Checker, _) => Pattern::Checker,
            (TextureType::Gradient, _) => Pattern::Gradient,
            (TextureType::RadialGradient, _) => Pattern::RadialGradient,
            (TextureType::Noise, _) => {
                let defaults = Noise::default();
                Pattern::Noise(Noise {
                    octaves: table.octaves.map_or(defaults.octaves, narrow),
                    roughness: table.roughness.map_or(defaults.roughness, |roughness| roughness as f32),
                    is_turbulent: table.turbulence == Some(true),
                })
            }
        }))
    }
}

/// Lays a pattern over a mesh as its table says.
fn lay_out(pattern: Pattern, table: &TextureTable) -> LoadedTexture {
    let matrix = table.matrix.as_deref().map(|matrix| matrix.as_affine3a());
    let scale_of_matrix = matrix
        .map_or(Vec3::ONE, |matrix| Vec3::splat(matrix.matrix3.x_axis.length().max(matrix.matrix3.y_axis.length())));
    let scale = table.scale.map_or(scale_of_matrix.as_dvec3(), |given| given.values.into());
    let degrees = table.rotate.map_or(DVec3::ZERO, |given| given.values.into());
    let offset = table.offset.map_or(DVec3::ZERO, |given| given.values.into()).as_vec3();
    let height = match &pattern {
        Pattern::Image(bitmap) => (bitmap.size().max_element() as f32).recip(),
        _ => BUMP_HEIGHT_IN_CELLS,
    };
    let wrap = match table.wrap {
        None | Some(WrapMode::Repeat) => Wrap::Repeat,
        Some(WrapMode::Mirror) => Wrap::Mirror,
        Some(WrapMode::Clamp) => Wrap::Clamp,
    };
    let mut texture = Texture { wrap: [wrap; 2], filter: table.filter.unwrap_or_default(), ..pattern.into() };
    texture.encoding = table.encoding.unwrap_or_default();
    let in_space = || {
        let linear = rotation(degrees) * DMat3::from_diagonal(scale);
        Box::new(matrix.unwrap_or(Affine3A::from_mat3_translation(linear.as_mat3(), offset)))
    };
    match table.mapping() {
        MappingType::Uv if let Some(matrix) = matrix => {
            texture.transform = Affine2::from_cols(matrix.x_axis.xy(), matrix.y_axis.xy(), matrix.translation.xy());
        }
        MappingType::Uv => {
            let angle = degrees.x.to_radians() as f32;
            texture.transform = Affine2::from_scale_angle_translation(scale.xy().as_vec2(), angle, offset.xy());
        }
        MappingType::Position => texture.mapping = Mapping::Position(in_space()),
        MappingType::Planes => texture.mapping = Mapping::Planes(in_space()),
    }
    LoadedTexture {
        color: Textured { value: Vec3::ONE, texture: Some(texture) },
        bump_height: height / scale.abs().max_element() as f32,
    }
}
