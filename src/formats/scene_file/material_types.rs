//! The types of material, and the keys that each one takes.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MaterialType {
    /// Matte, alike on both sides
    #[default]
    Diffuse,
    /// Polished, rough or brushed metal, alike on both sides
    Metal,
    /// Solid glass
    Glass,
    /// glTF's metallic-roughness model: plastic, paint, cloth and more
    Pbr,
    /// A matte colour under varnish
    CoatedDiffuse,
    /// Metal under varnish
    CoatedMetal,
    /// A solid in which light wanders, such as wax, skin or marble
    Subsurface,
    /// A fibre, for curves
    Hair,
    /// Two other materials on one surface
    Mix,
    /// No surface, only the bounds of a `medium`
    Invisible,
    /// Shows the background, darkened where the scene shades it
    ShadowCatcher,
    /// Shows its colour as it is, whatever the light
    Unlit,
}

pub const COLOR: &[&str] = &["color", "vertex_colors"];
const FACES: &[&str] = &["single_sided", "back", "opacity", "alpha_cutoff"];
const EMISSION: &[&str] = &["emission", "emission_strength", "temperature", "emits_both_ways"];
const RELIEF: &[&str] = &["normal_map", "bump_map", "relief_strength", "relief_shadowing"];
pub const SOLID: &[&str] = &["absorption", "priority", "dispersion", "medium"];
const ANISOTROPY: &[&str] = &["anisotropy", "anisotropy_rotation", "anisotropy_map"];
const METAL: &[&str] = &["roughness", "metal", "eta", "k"];
const COATING: &[&str] = &["coat_ior", "coat_roughness", "coat_absorption"];
pub const PIGMENTS: &[&str] = &["eumelanin", "pheomelanin"];
const PBR: &[&[&str]] = &[
    &["metallic", "roughness", "ior", "specular", "specular_color", "transmission", "thin"],
    &["coat", "coat_roughness", "coat_normal_map", "coat_bump_map", "coat_relief_strength"],
    &["iridescence", "iridescence_ior", "iridescence_thickness", "iridescence_thickness_map"],
    &["sheen", "sheen_roughness", "diffuse_transmission", "diffuse_transmission_color", "retroreflection"],
    SOLID,
    ANISOTROPY,
];

impl MaterialType {
    /// Its name in messages.
    pub fn title(self) -> &'static str {
        match self {
            Self::Diffuse => "a diffuse material",
            Self::Metal => "a metal",
            Self::Glass => "glass",
            Self::Pbr => "a pbr material",
            Self::CoatedDiffuse => "a coated diffuse material",
            Self::CoatedMetal => "a coated metal",
            Self::Subsurface => "a subsurface material",
            Self::Hair => "hair",
            Self::Mix => "a mix of materials",
            Self::Invisible => "an invisible boundary",
            Self::ShadowCatcher => "a shadow catcher",
            Self::Unlit => "an unlit material",
        }
    }

    /// The groups of keys that apply to it.
    pub fn keys(self) -> Vec<&'static [&'static str]> {
        let shared: &[&[&str]] = match self {
            Self::Invisible => &[],
            Self::Unlit => &[COLOR, FACES],
            Self::Mix => &[FACES, EMISSION],
            _ => &[COLOR, FACES, EMISSION, RELIEF],
        };
        let own: &[&[&str]] = match self {
            Self::Diffuse | Self::ShadowCatcher | Self::Unlit => &[],
            Self::Metal => &[METAL, ANISOTROPY, &["distribution"]],
            Self::Glass => &[SOLID, &["roughness", "ior", "fixed_ratio", "thin", "distribution"]],
            Self::Pbr => PBR,
            Self::CoatedDiffuse => &[COATING, &["keeps_color", "distribution"]],
            Self::CoatedMetal => &[COATING, METAL, ANISOTROPY],
            Self::Subsurface => &[&["distance", "ior", "roughness"]],
            Self::Hair => &[PIGMENTS, &["absorption", "roughness", "radial_roughness", "ior", "tilt"]],
            Self::Mix => &[&["materials", "amount"]],
            Self::Invisible => &[&["medium"]],
        };
        [&[&["type"][..]], shared, own].concat()
    }
}
