//! What surfaces are made of.

use super::ranges;
use super::texture::{TexelSign, Texture, Textured, Uvs};
use crate::{Error, Result};
use glam::Vec3;

/// How a surface scatters and emits light.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// For reports.
    pub name: String,
    /// How it scatters.
    pub surface: Surface,
    /// The colour of a diffuse surface, a metal's reflectance head on, the tint that glass gives at each
    /// crossing, or the base colour of `Pbr`.
    pub color: Textured<Vec3>,
    /// Whether the mesh's vertex colours multiply `color`.
    pub vertex_colors: bool,
    /// Radiance from the front side.
    pub emission: Textured<Vec3>,
    /// Whether the back side emits too.
    pub emits_both_ways: bool,
    /// Whether the camera sees through the back of its faces. A solid that transmits light keeps its backs.
    pub single_sided: bool,
    /// Whether every ray sees `color` as it is, whatever the light. Of `surface`, only the cut-outs count.
    pub unlit: bool,
}

impl Material {
    /// A plain material that gives off no light.
    pub fn new(surface: Surface, color: Vec3) -> Self {
        Self {
            name: String::new(),
            surface,
            color: color.into(),
            vertex_colors: false,
            emission: Vec3::ZERO.into(),
            emits_both_ways: false,
            single_sided: false,
            unlit: false,
        }
    }

    /// Whether it is a lamp.
    pub fn emits(&self) -> bool {
        self.emission.value.max_element() > 0.0
    }

    /// Whether some rays pass through it.
    pub(crate) fn is_cut_out(&self) -> bool {
        matches!(&self.surface, Surface::Pbr(pbr) if pbr.alpha != Alpha::Opaque)
    }

    /// Whether camera rays pass through the back of its faces.
    pub(crate) fn culls_back_faces(&self) -> bool {
        let is_solid = match &self.surface {
            Surface::Glass(_) => true,
            Surface::Pbr(pbr) => pbr.volume.is_some() && pbr.transmission.value > 0.0,
            _ => false,
        };
        self.single_sided && !is_solid
    }

    /// Every texture that it uses.
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let mut all = vec![self.color.texture.as_ref(), self.emission.texture.as_ref()];
        match &self.surface {
            Surface::Pbr(pbr) => all.extend(pbr.textures()),
            Surface::Diffuse | Surface::Metal { .. } | Surface::Glass(_) | Surface::ShadowCatcher => {}
        }
        all.into_iter().flatten()
    }

    /// Values over 1 pass, since they may be factors on dark images.
    pub(in crate::scene) fn validate(&self) -> Result<()> {
        self.color.validate("color")?;
        self.emission.validate("emission")?;
        if self.unlit && !self.can_be_unlit() {
            return Err(Error::invalid("an `unlit` material cannot emit, transmit or catch shadows"));
        }
        match &self.surface {
            Surface::Diffuse | Surface::ShadowCatcher => Ok(()),
            Surface::Metal { roughness } => ranges::non_negative("roughness", *roughness),
            Surface::Glass(glass) => glass.validate(),
            Surface::Pbr(pbr) => pbr.validate(),
        }
    }

    fn can_be_unlit(&self) -> bool {
        let only_reflects = match &self.surface {
            Surface::Diffuse | Surface::Metal { .. } => true,
            Surface::Pbr(pbr) => pbr.transmission.value == 0.0,
            Surface::Glass(_) | Surface::ShadowCatcher => false,
        };
        only_reflects && !self.emits()
    }
}

impl Default for Material {
    /// What a face has when nothing gives it a material: diffuse 0.8.
    fn default() -> Self {
        Self::new(Surface::Diffuse, Vec3::splat(0.8))
    }
}

/// A way of scattering light. Roughness runs from 0 to 1, and its square is GGX's alpha.
#[derive(Clone, Debug, PartialEq)]
pub enum Surface {
    /// Lambertian, alike on both sides.
    Diffuse,
    /// GGX with Schlick's Fresnel term, alike on both sides.
    Metal {
        /// 0 is a mirror.
        roughness: f32,
    },
    /// A solid of a dielectric.
    Glass(Glass),
    /// glTF's metallic-roughness model.
    Pbr(Box<Pbr>),
    /// The camera sees the background through it, darkened where the scene shades it. To other rays it is diffuse.
    ShadowCatcher,
}

/// A solid, transparent material with exact Fresnel reflection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glass {
    /// The index of refraction.
    pub ior: f32,
    /// 0 is polished.
    pub roughness: f32,
    /// After a distance `d` inside, `exp(-absorption * d)` of the light is left.
    pub absorption: Vec3,
    /// Where solids overlap, the one with the highest priority fills the space, and of equals the smallest.
    pub priority: i32,
}

impl Glass {
    fn validate(&self) -> Result<()> {
        let Self { ior, roughness, absorption, priority: _ } = *self;
        ranges::positive("ior", ior)?;
        ranges::non_negative("roughness", roughness)?;
        ranges::color("absorption", absorption)
    }
}

impl Default for Glass {
    fn default() -> Self {
        Self { ior: 1.5, roughness: 0.0, absorption: Vec3::ZERO, priority: 0 }
    }
}

/// The parameters of glTF's metallic-roughness model, but for the base colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Pbr {
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: Textured<f32>,
    /// 0 is polished.
    pub roughness: Textured<f32>,
    /// The dielectric's index of refraction, which sets how much it reflects.
    pub ior: f32,
    /// A factor from 0 to 1 on the dielectric's reflection.
    pub specular: f32,
    /// An image that multiplies `specular`.
    pub specular_texture: Option<Texture>,
    /// A factor on what the dielectric reflects head on. It may be over 1, and the product stops at 1.
    pub specular_color: Textured<Vec3>,
    /// The share of the dielectric that is glass, tinted by the base colour, and not diffuse.
    pub transmission: Textured<f32>,
    /// The absorption of the solid behind a transmitting surface. `None` is a thin wall, which bends no light.
    pub volume: Option<Vec3>,
    /// That solid's [`Glass::priority`].
    pub priority: i32,
    /// The strength of a clear coat, from 0 to 1.
    pub coat: Textured<f32>,
    /// The coat's roughness.
    pub coat_roughness: Textured<f32>,
    /// Detail in the shading normal.
    pub relief: Option<Relief>,
    /// How `opacity` is used.
    pub alpha: Alpha,
    /// 1 where the surface is there, 0 where it is cut out. Vertex alpha multiplies it, as vertex colours do.
    pub opacity: Textured<f32>,
}

impl Pbr {
    /// The factor on the dielectric's reflection, at a mesh's texture coordinates.
    #[inline]
    pub fn specular_at(&self, uv: impl Into<Uvs>) -> f32 {
        self.specular_texture.as_ref().map_or(self.specular, |texture| self.specular * texture.number(uv))
    }

    /// Checkpoints know images by this list, so every field is named.
    fn textures(&self) -> [Option<&Texture>; 9] {
        let Self {
            metallic,
            roughness,
            ior: _,
            specular: _,
            specular_texture,
            specular_color,
            transmission,
            volume: _,
            priority: _,
            coat,
            coat_roughness,
            relief,
            alpha: _,
            opacity,
        } = self;
        [
            metallic.texture.as_ref(),
            roughness.texture.as_ref(),
            transmission.texture.as_ref(),
            coat.texture.as_ref(),
            coat_roughness.texture.as_ref(),
            opacity.texture.as_ref(),
            relief.as_ref().map(|(Relief::Normals { map, .. } | Relief::Bump { map, .. })| map),
            specular_texture.as_ref(),
            specular_color.texture.as_ref(),
        ]
    }

    fn validate(&self) -> Result<()> {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            metallic,
            roughness,
            ior,
            specular,
            specular_texture,
            specular_color,
            transmission,
            volume,
            priority: _,
            coat,
            coat_roughness,
            relief,
            alpha,
            opacity,
        } = self;
        metallic.validate("metallic")?;
        roughness.validate("roughness")?;
        ranges::positive("ior", *ior)?;
        Textured { value: *specular, texture: specular_texture.clone() }.validate("specular")?;
        specular_color.validate("specular_color")?;
        transmission.validate("transmission")?;
        if let Some(absorption) = volume {
            ranges::color("volume", *absorption)?;
        }
        coat.validate("coat")?;
        coat_roughness.validate("coat_roughness")?;
        if let Some(Relief::Normals { map, strength } | Relief::Bump { map, strength }) = relief {
            map.validate("relief", TexelSign::Any)?;
            ranges::finite("relief.strength", *strength)?;
        }
        if let Alpha::Mask(threshold) = alpha {
            ranges::require(!threshold.is_nan(), "alpha", "a mask at some threshold", threshold)?;
        }
        opacity.validate("opacity")
    }
}

impl Default for Pbr {
    /// A plastic of middling roughness.
    fn default() -> Self {
        Self {
            metallic: 0.0.into(),
            roughness: 0.5.into(),
            ior: 1.5,
            specular: 1.0,
            specular_texture: None,
            specular_color: Vec3::ONE.into(),
            transmission: 0.0.into(),
            volume: None,
            priority: 0,
            coat: 0.0.into(),
            coat_roughness: 0.0.into(),
            relief: None,
            alpha: Alpha::Opaque,
            opacity: 1.0.into(),
        }
    }
}

/// An image that tilts the shading normal.
#[derive(Clone, Debug, PartialEq)]
pub enum Relief {
    /// A tangent-space normal map, with green pointing up the image.
    Normals {
        /// The image.
        map: Texture,
        /// A factor on the tilt.
        strength: f32,
    },
    /// A height map.
    Bump {
        /// The image.
        map: Texture,
        /// The height from black to white, where the width of one texel is 1.
        strength: f32,
    },
}

/// How opacity cuts a surface out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Not at all.
    Opaque,
    /// Wherever opacity is under this threshold.
    Mask(f32),
    /// By chance, so that half opacity stops half of the rays.
    Blend,
}
