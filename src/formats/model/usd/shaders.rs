//! Reads a `UsdPreviewSurface`, and the shaders that feed it.

use super::values::{Numbers, Reader, about, damaged, name_of, type_name, word};
use crate::formats::model::corners::UvNames;
use crate::scene::{TextureEncoding, UvSet, Wrap};
use crate::{Error, Result};
use glam::{Affine2, Vec2, Vec4, Vec4Swizzles};
use openusd::sdf::Value;
use openusd::usd::Prim;

/// A longer chain of connections is taken for a circle.
const LONGEST_CHAIN: usize = 64;
/// No value is taken to be larger, so that products are finite.
const LARGEST_VALUE: f32 = 1e9;

pub struct PreviewSurface {
    pub diffuse_color: Input,
    pub emissive_color: Input,
    /// Only in the specular workflow, where it takes the place of `metallic`.
    pub specular_color: Option<Input>,
    pub metallic: Input,
    pub roughness: Input,
    pub clearcoat: Input,
    pub clearcoat_roughness: Input,
    pub opacity: Input,
    pub opacity_threshold: f32,
    pub ior: f32,
    pub normal: Input,
}

pub struct Input {
    /// It is finite. Beside a texture or a primvar, it stands in if that is missing.
    pub value: Vec4,
    pub texture: Option<UvTexture>,
    pub primvar: Option<String>,
}

pub struct UvTexture {
    /// The id of an asset.
    pub image: String,
    pub channel: Option<usize>,
    pub scale: Vec4,
    pub bias: Vec4,
    pub wrap: [Wrap; 2],
    pub encoding: TextureEncoding,
    pub transform: Affine2,
    pub uv_set: UvSet,
}

/// Where a chain of connections leads.
#[derive(Default)]
struct Source {
    /// The last along the way, since a material's own inputs override its shaders'.
    value: Option<Value>,
    /// A shader, and the name of its output.
    output: Option<(Prim, String)>,
}

pub struct ShaderReader<'a> {
    reader: &'a Reader,
    pub uv_names: UvNames,
}

impl<'a> ShaderReader<'a> {
    pub fn new(reader: &'a Reader) -> Self {
        Self { reader, uv_names: UvNames::default() }
    }

    /// The diffuse colour goes first, so that it has the first set of UVs.
    pub fn preview_surface(&mut self, material: &Prim) -> Result<Option<PreviewSurface>> {
        let Some(shader) = self.surface_shader(material)? else { return Ok(None) };
        let is_specular = self.constant(&shader, "inputs:useSpecularWorkflow", 0.0)?.x > 0.0;
        Ok(Some(PreviewSurface {
            diffuse_color: self.input(&shader, "inputs:diffuseColor", 0.18)?,
            emissive_color: self.input(&shader, "inputs:emissiveColor", 0.0)?,
            specular_color: is_specular.then(|| self.input(&shader, "inputs:specularColor", 0.0)).transpose()?,
            metallic: self.input(&shader, "inputs:metallic", 0.0)?,
            roughness: self.input(&shader, "inputs:roughness", 0.5)?,
            clearcoat: self.input(&shader, "inputs:clearcoat", 0.0)?,
            clearcoat_roughness: self.input(&shader, "inputs:clearcoatRoughness", 0.01)?,
            opacity: self.input(&shader, "inputs:opacity", 1.0)?,
            opacity_threshold: self.constant(&shader, "inputs:opacityThreshold", 0.0)?.x,
            ior: self.constant(&shader, "inputs:ior", 1.5)?.x,
            normal: self.input(&shader, "inputs:normal", 0.0)?,
        }))
    }

    /// MaterialX has the same shaders, under names such as `ND_UsdPreviewSurface_surfaceshader`.
    fn surface_shader(&self, material: &Prim) -> Result<Option<Prim>> {
        for terminal in ["outputs:surface", "outputs:mtlx:surface"] {
            if let Some((shader, _)) = self.follow(material, terminal)?.output
                && self.reader.word(&shader, "info:id")?.contains("UsdPreviewSurface")
            {
                return Ok(Some(shader));
            }
        }
        Ok(None)
    }

    fn follow(&self, prim: &Prim, name: &str) -> Result<Source> {
        let mut source = Source::default();
        let mut attribute = prim.attribute(name);
        for _ in 0..LONGEST_CHAIN {
            source.value = self.reader.value_of(&attribute)?.or(source.value);
            let Some(target) = attribute.connections().map_err(damaged)?.into_iter().next() else { return Ok(source) };
            let Some((_, property)) = target.split_property() else { return Ok(source) };
            let owner = self.reader.prim(&target)?;
            if let Some(output) = property.strip_prefix("outputs:")
                && type_name(&owner)? == "Shader"
            {
                return Ok(Source { output: Some((owner, output.to_owned())), ..source });
            }
            attribute = owner.attribute(property);
        }
        Err(about(prim, format!("the connections of `{name}` go round in a circle")))
    }

    fn constant(&self, shader: &Prim, name: &str, default: f32) -> Result<Vec4> {
        Ok(finite(self.follow(shader, name)?.value).unwrap_or(Vec4::splat(default)))
    }

    fn word(&self, shader: &Prim, name: &str) -> Result<String> {
        Ok(word(self.follow(shader, name)?.value))
    }

    fn input(&mut self, surface: &Prim, name: &str, default: f32) -> Result<Input> {
        let Source { value, output } = self.follow(surface, name)?;
        let mut input = Input { value: finite(value).unwrap_or(Vec4::splat(default)), texture: None, primvar: None };
        let Some((shader, output)) = output else { return Ok(input) };
        let id = self.reader.word(&shader, "info:id")?;
        let channel = ["r", "g", "b", "a"].iter().position(|&name| name == output);
        if let Some(fallback) = finite(self.follow(&shader, "inputs:fallback")?.value) {
            input.value = channel.map_or(fallback, |channel| Vec4::splat(fallback[channel]));
        }
        if id.contains("UsdUVTexture") {
            input.texture = self.texture(&shader, channel)?;
        } else if id.contains("UsdPrimvarReader") && name == "inputs:diffuseColor" {
            input.primvar = Some(self.primvar_name(&shader)?);
        } else {
            self.reader.warn(Error::unsupported(format!("a plain value stands in where {id:?} feeds `{name}`")));
        }
        Ok(input)
    }

    fn texture(&mut self, shader: &Prim, channel: Option<usize>) -> Result<Option<UvTexture>> {
        let Some(Value::AssetPath(file)) = self.follow(shader, "inputs:file")?.value else { return Ok(None) };
        let Some(image) = file.resolved_path() else { return Ok(None) };
        let (transform, uv_name) = self.coordinates(shader)?;
        let Some(uv_set) = self.uv_names.claim(&uv_name) else {
            self.reader
                .warn(Error::unsupported(format!("{:?} is left out, being on a third set of UVs", name_of(shader))));
            return Ok(None);
        };
        Ok(Some(UvTexture {
            image: image.to_owned(),
            channel,
            scale: self.constant(shader, "inputs:scale", 1.0)?,
            bias: self.constant(shader, "inputs:bias", 0.0)?,
            wrap: [wrap(&self.word(shader, "inputs:wrapS")?), wrap(&self.word(shader, "inputs:wrapT")?)],
            encoding: match self.word(shader, "inputs:sourceColorSpace")?.as_str() {
                "raw" => TextureEncoding::Linear,
                "sRGB" => TextureEncoding::Srgb,
                _ => TextureEncoding::Auto,
            },
            transform,
            uv_set,
        }))
    }

    /// The primvar that a texture is laid over, and the `UsdTransform2d` shaders between the two.
    fn coordinates(&self, texture: &Prim) -> Result<(Affine2, String)> {
        let mut transform = Affine2::IDENTITY;
        let mut output = self.follow(texture, "inputs:st")?.output;
        for _ in 0..LONGEST_CHAIN {
            let Some((shader, _)) = output else { break };
            if !self.reader.word(&shader, "info:id")?.contains("UsdTransform2d") {
                return Ok((transform, self.primvar_name(&shader)?));
            }
            let scale: Vec2 = self.constant(&shader, "inputs:scale", 1.0)?.xy();
            let angle = self.constant(&shader, "inputs:rotation", 0.0)?.x.to_radians();
            let translation = self.constant(&shader, "inputs:translation", 0.0)?.xy();
            let product = transform * Affine2::from_scale_angle_translation(scale, angle, translation);
            transform = if product.is_finite() { product } else { transform };
            output = self.follow(&shader, "inputs:in")?.output;
        }
        Ok((transform, "primvars:st".to_owned()))
    }

    fn primvar_name(&self, primvar_reader: &Prim) -> Result<String> {
        Ok(format!("primvars:{}", self.word(primvar_reader, "inputs:varname")?))
    }
}

fn finite(value: Option<Value>) -> Option<Vec4> {
    let tuple = Numbers::new(&value?)?.first()?.as_vec4();
    (!tuple.is_nan()).then(|| tuple.clamp(Vec4::splat(-LARGEST_VALUE), Vec4::splat(LARGEST_VALUE)))
}

fn wrap(mode: &str) -> Wrap {
    match mode {
        "clamp" | "black" => Wrap::Clamp,
        "mirror" => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
