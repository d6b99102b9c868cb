//! The nearest that MTL has to each material, and what is lost on the way.

use crate::scene::{Alpha, Coating, ComplexIor, Conductor, Material, Pbr, Surface, Texture, Textured, UvSet};
use glam::{Vec2, Vec3};
use std::iter::Sum;
use std::ops::Div;

/// A pattern's mean is taken over a square of this many places a side. It is prime, to keep out of step with checkers.
const MEAN_GRID: u16 = 31;
/// Hair of absorption `a` has about the colour `exp(-HAIR_DEPTH * sqrt(a))` (Chiang et al. 2016).
const HAIR_DEPTH: f32 = 5.9;

/// The material with a surface that is diffuse, metal, glass or `pbr`.
pub fn nearest_material(material: &Material) -> Material {
    let plastic = |ior, roughness| Surface::Pbr(Box::new(Pbr { ior, roughness, ..Pbr::default() }));
    let mut nearest = material.clone();
    match &material.surface {
        Surface::Diffuse | Surface::Metal { .. } | Surface::Glass(_) | Surface::Pbr(_) => {}
        Surface::ShadowCatcher | Surface::Mix(_) => nearest.surface = Surface::Diffuse,
        Surface::Conductor(conductor) => {
            nearest.surface = Surface::Pbr(Box::new(metal(conductor)));
            nearest.color.value *= conductor.ior.map_or(Vec3::ONE, reflectance_head_on);
        }
        Surface::CoatedDiffuse(coating) => nearest.surface = plastic(coating.ior, coating.roughness.clone()),
        Surface::Subsurface(solid) => nearest.surface = plastic(solid.ior, solid.roughness.into()),
        Surface::Hair(hair) => {
            nearest.surface = plastic(hair.ior, hair.roughness.into());
            if let Some(absorption) = hair.absorption {
                nearest.color = absorption.map(|channel| libm::expf(-HAIR_DEPTH * channel.sqrt())).into();
            }
        }
        Surface::Invisible => {
            nearest.surface = Surface::Diffuse;
            nearest.alpha = Alpha::Blend;
            nearest.opacity = 0.0.into();
        }
    }
    nearest
}

fn metal(Conductor { ior: _, roughness, anisotropy, coating }: &Conductor) -> Pbr {
    let bare =
        Pbr { metallic: 1.0.into(), roughness: roughness.clone(), anisotropy: anisotropy.clone(), ..Pbr::default() };
    match coating {
        Some(Coating { roughness, .. }) => Pbr { coat: 1.0.into(), coat_roughness: roughness.clone(), ..bare },
        None => bare,
    }
}

fn reflectance_head_on(ComplexIor { eta, k }: ComplexIor) -> Vec3 {
    ((eta - 1.0) * (eta - 1.0) + k * k) / ((eta + 1.0) * (eta + 1.0) + k * k)
}

/// A value as it is, unless it has a pattern. That gives way to its mean; `at` reads it.
pub fn without_pattern<T>(textured: &Textured<T>, at: fn(&Textured<T>, Vec2) -> T) -> Textured<T>
where
    T: Clone + Sum + Div<f32, Output = T>,
{
    if textured.texture.as_ref().is_none_or(|texture| texture.bitmap().is_some()) {
        return textured.clone();
    }
    let count = MEAN_GRID * MEAN_GRID;
    let cell = |index: u16| Vec2::new((index % MEAN_GRID).into(), (index / MEAN_GRID).into());
    let sum: T = (0..count).map(|index| at(textured, (cell(index) + 0.5) / f32::from(MEAN_GRID))).sum();
    (sum / f32::from(count)).into()
}

pub fn is_on_second_uvs(texture: &Texture) -> bool {
    texture.uv_set == UvSet::Second
}

/// What a material has and MTL has no statement for.
pub fn unwritable_parts(material: &Material) -> Vec<&'static str> {
    let mut parts = Vec::new();
    let mut note = |is_there: bool, part| parts.extend(is_there.then_some(part));
    note(material.textures().any(is_on_second_uvs), "textures on a second set of UVs");
    note(material.textures().any(|texture| texture.bitmap().is_none()), "patterns or projected images");
    note(material.back.is_some(), "materials on the backs of faces");
    note(material.is_beckmann(), "Beckmann's microfacets");
    note(material.relief_shadowing, "the shadows of relief");
    note(material.medium.is_some(), "media");
    match &material.surface {
        Surface::Pbr(pbr) => {
            note(pbr.specular_texture.is_some(), "maps of specular strength");
            note(pbr.coat_relief.is_some(), "the normal maps of coats");
            note(pbr.anisotropy.directions.is_some(), "maps of anisotropy");
            note(pbr.sheen.value.min_element() < pbr.sheen.value.max_element(), "the tints of sheen");
            note(pbr.iridescence.strength.value > 0.0, "iridescent films");
            note(pbr.diffuse_transmission.value > 0.0, "layers of diffuse transmission");
            note(pbr.retroreflection.value > 0.0, "retroreflective layers");
            note(pbr.dispersion > 0.0, "the colours of dispersion");
        }
        Surface::Glass(glass) => {
            note(glass.dispersion > 0.0, "the colours of dispersion");
            note(glass.is_thin, "thin panes");
        }
        Surface::Conductor(conductor) => note(conductor.anisotropy.directions.is_some(), "maps of anisotropy"),
        Surface::Subsurface(_) => note(true, "the depths of subsurface scattering"),
        Surface::Hair(_) => note(true, "the highlights of hair"),
        Surface::Mix(_) => note(true, "mixes of materials"),
        Surface::Diffuse
        | Surface::Metal { .. }
        | Surface::ShadowCatcher
        | Surface::CoatedDiffuse(_)
        | Surface::Invisible => {}
    }
    parts
}
