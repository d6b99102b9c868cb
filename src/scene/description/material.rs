//! What surfaces are made of.

use super::ids::MaterialId;
use super::medium::Medium;
use super::pbr::Pbr;
use super::ranges;
use super::surfaces::{Coating, Conductor, Hair, Subsurface};
use super::texture::{Relief, Texture, Textured};
use crate::{Error, Result};
use glam::Vec3;
use std::sync::Arc;

/// How a surface scatters and emits light.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// For reports.
    pub name: String,
    /// How it scatters.
    pub surface: Surface,
    /// The slopes of the microfacets of bare metal, solid glass, and the varnish over a diffuse base.
    pub distribution: Distribution,
    /// The colour of a diffuse surface, a metal's reflectance head on, the tint that glass gives at each
    /// crossing, or the base colour of `Pbr`. The other surfaces say what it is to them.
    pub color: Textured<Vec3>,
    /// Whether the mesh's vertex colours multiply `color`.
    pub vertex_colors: bool,
    /// Radiance from the front side.
    pub emission: Textured<Vec3>,
    /// Whether the back side emits too.
    pub emits_both_ways: bool,
    /// Whether the camera sees through the back of its faces. A solid that transmits light keeps its backs.
    pub single_sided: bool,
    /// Whether every ray sees `color` as it is, whatever the light.
    pub unlit: bool,
    /// Detail in the shading normal.
    pub relief: Option<Relief>,
    /// Whether that relief shades itself under grazing light.
    pub relief_shadowing: bool,
    /// How `opacity` is used.
    pub alpha: Alpha,
    /// 1 where the surface is there, 0 where it is cut out. Vertex alpha multiplies it, as vertex colours do.
    pub opacity: Textured<f32>,
    /// What scatters light on the back of its faces. Both must be opaque, and cut-outs and emission stay this one's.
    pub back: Option<MaterialId>,
    /// Fog or smoke in the solid that it bounds.
    pub medium: Option<Arc<Medium>>,
}

impl Material {
    /// A plain material that gives off no light.
    pub fn new(surface: Surface, color: Vec3) -> Self {
        Self {
            name: String::new(),
            surface,
            distribution: Distribution::Ggx,
            color: color.into(),
            vertex_colors: false,
            emission: Vec3::ZERO.into(),
            emits_both_ways: false,
            single_sided: false,
            unlit: false,
            relief: None,
            relief_shadowing: false,
            alpha: Alpha::Opaque,
            opacity: 1.0.into(),
            back: None,
            medium: None,
        }
    }

    /// Whether it is a lamp.
    pub fn emits(&self) -> bool {
        self.emission.value.max_element() > 0.0
    }

    #[inline(always)]
    pub(crate) fn is_beckmann(&self) -> bool {
        self.distribution == Distribution::Beckmann
    }

    fn may_be_beckmann(&self) -> bool {
        match &self.surface {
            Surface::Metal { .. } | Surface::CoatedDiffuse(_) => true,
            Surface::Conductor(conductor) => conductor.coating.is_none(),
            Surface::Glass(glass) => !glass.is_thin,
            _ => false,
        }
    }

    /// Whether some rays pass through it, apart from what the parts of a mix do.
    pub(crate) fn is_cut_out(&self) -> bool {
        self.alpha != Alpha::Opaque || self.surface == Surface::Invisible
    }

    /// Whether a ray can go through its faces into a solid.
    pub(crate) fn bounds_a_solid(&self) -> bool {
        match &self.surface {
            Surface::Glass(glass) => !glass.is_thin,
            Surface::Invisible => true,
            Surface::Pbr(pbr) => pbr.volume.is_some() && pbr.transmission.value > 0.0,
            _ => false,
        }
    }

    /// Whether camera rays pass through the back of its faces.
    pub(crate) fn culls_back_faces(&self) -> bool {
        self.single_sided && !self.bounds_a_solid()
    }

    /// The materials that it is made of: those of a mix, and its back.
    pub fn parts(&self) -> impl Iterator<Item = MaterialId> + use<> {
        let mixed = if let Surface::Mix(mix) = &self.surface { Some(mix.materials) } else { None };
        mixed.into_iter().flatten().chain(self.back)
    }

    /// Every texture that it uses itself. Each may be made of [others](Texture::images).
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let mut all = vec![self.color.texture.as_ref(), self.emission.texture.as_ref()];
        match &self.surface {
            Surface::Pbr(pbr) => all.extend(pbr.textures()),
            Surface::Conductor(conductor) => all.extend(conductor.textures()),
            Surface::CoatedDiffuse(coating) => all.push(coating.roughness.texture.as_ref()),
            Surface::Mix(mix) => all.push(mix.amount.texture.as_ref()),
            Surface::Diffuse
            | Surface::Metal { .. }
            | Surface::Glass(_)
            | Surface::ShadowCatcher
            | Surface::Subsurface(_)
            | Surface::Hair(_)
            | Surface::Invisible => {}
        }
        all.extend([self.opacity.texture.as_ref(), self.relief.as_ref().map(Relief::map)]);
        all.into_iter().flatten()
    }

    /// Values over 1 pass, since they may be factors on dark images. Its [`Self::parts`] are left to the scene.
    pub(crate) fn validate(&self) -> Result<()> {
        self.color.validate("color")?;
        self.emission.validate("emission")?;
        self.opacity.validate("opacity")?;
        if let Some(relief) = &self.relief {
            relief.validate("relief")?;
        }
        if let Alpha::Mask(threshold) = self.alpha {
            ranges::require(!threshold.is_nan(), "alpha", "a mask at some threshold", &threshold)?;
        }
        if let Some(medium) = &self.medium {
            medium.validate()?;
        }
        if let Some(conflict) = self.conflict() {
            return Err(Error::invalid(conflict));
        }
        match &self.surface {
            Surface::Diffuse | Surface::ShadowCatcher | Surface::Invisible => Ok(()),
            Surface::Metal { roughness } => ranges::non_negative("roughness", *roughness),
            Surface::Glass(glass) => glass.validate(),
            Surface::Pbr(pbr) => pbr.validate(),
            Surface::Conductor(conductor) => conductor.validate(),
            Surface::CoatedDiffuse(coating) => coating.validate(),
            Surface::Subsurface(subsurface) => subsurface.validate(),
            Surface::Hair(hair) => hair.validate(),
            Surface::Mix(mix) => mix.amount.validate("amount"),
        }
    }

    /// Why its fields cannot go together, if they cannot.
    fn conflict(&self) -> Option<&'static str> {
        if self.unlit && (self.emits() || !self.is_opaque() || self.surface == Surface::ShadowCatcher) {
            Some("an `unlit` material cannot emit, transmit or catch shadows")
        } else if self.medium.is_some() && !self.bounds_a_solid() {
            Some(
                "a `medium` needs a solid to fill: glass, an invisible boundary, or `pbr` that transmits and is not thin",
            )
        } else if self.surface == Surface::Invisible && self.emits() {
            Some("an invisible boundary cannot emit; give the `emission` to its medium")
        } else if self.is_beckmann() && !self.may_be_beckmann() {
            Some("only bare metal, solid glass and a coated diffuse material can have Beckmann's `distribution`")
        } else {
            None
        }
    }

    /// Whether no ray is refracted by it or passes it whole, apart from what the parts of a mix do.
    pub(super) fn is_opaque(&self) -> bool {
        match &self.surface {
            Surface::Glass(_) | Surface::Invisible => false,
            Surface::Pbr(pbr) => pbr.transmission.value == 0.0,
            _ => true,
        }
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
    /// A metal with more choices than [`Self::Metal`] has.
    Conductor(Box<Conductor>),
    /// A diffuse base of the material's colour, under a layer of varnish.
    CoatedDiffuse(Box<Coating>),
    /// A solid in which light wanders before it comes out again, as in wax or skin.
    Subsurface(Subsurface),
    /// A fibre. It is meant for curves.
    Hair(Hair),
    /// One of two other materials, by chance. Emission is the mix's own, and cut-outs are both its own and theirs.
    Mix(Box<MaterialMix>),
    /// No surface at all, but the bounds of the material's `medium`.
    Invisible,
}

/// How the slopes of a rough surface are spread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Distribution {
    /// Trowbridge and Reitz's, whose highlights have a wide haze
    #[default]
    Ggx,
    /// Gaussian slopes, whose highlights end sooner
    Beckmann,
}

/// Two materials that share a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct MaterialMix {
    /// Neither may emit, or lead back to the mix.
    pub materials: [MaterialId; 2],
    /// The share of the second.
    pub amount: Textured<f32>,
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
    /// 20 over the Abbe number: 0.33 for crown glass, 0.36 for diamond, and 1 for dense flint.
    pub dispersion: f32,
    /// Whether `ior` is the ratio of the index behind each face to that before it, whatever solids lie around.
    pub has_fixed_ratio: bool,
    /// Whether each face is a whole pane, which reflects from both its sides and bends no light. It bounds no solid.
    pub is_thin: bool,
}

impl Glass {
    fn validate(&self) -> Result<()> {
        let Self { ior, roughness, absorption, priority: _, dispersion, has_fixed_ratio: _, is_thin: _ } = *self;
        ranges::non_negative("dispersion", dispersion)?;
        ranges::positive("ior", ior)?;
        ranges::non_negative("roughness", roughness)?;
        ranges::color("absorption", absorption)
    }
}

impl Default for Glass {
    fn default() -> Self {
        Self {
            ior: 1.5,
            roughness: 0.0,
            absorption: Vec3::ZERO,
            priority: 0,
            dispersion: 0.0,
            has_fixed_ratio: false,
            is_thin: false,
        }
    }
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
