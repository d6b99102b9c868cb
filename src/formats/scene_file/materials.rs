//! The `[materials]` tables, and the rules for which keys go together.

use super::colors::{Color, Temperature};
use super::context::ParseContext;
use super::form::{Definitions, Form, Located, Raw};
use super::material_types::{COLOR, MaterialType, PIGMENTS, SOLID};
use super::media::MediumTable;
use super::table::{Keys, table};
use super::textures::{OrTexture, TextureUse};
use super::values::{Choice, CoatIor, Fraction, NonNegative, Number, OneOrEach, Positive, Tilt, Whole};
use crate::scene::{Distribution, MaterialId, NamedMetal};
use serde_json::Value as Json;

table! {
    /// What a surface is made of.
    MaterialTable checked by check {
        /// Default: "diffuse".
        r#type: Choice<MaterialType>,
        /// A colour or a texture. Default: 0.8, and 1 for glass and measured metals.
        color: OrTexture<Color>,
        /// Whether the mesh's vertex colours multiply `color`. Default: false.
        vertex_colors: bool,
        /// Radiance from the front side: a colour or a texture. Default: 0, and 1 with a `temperature`.
        emission: OrTexture<Color>,
        /// A factor on `emission`. Default: 1.
        emission_strength: NonNegative,
        /// In kelvin: the colour of a black body, which multiplies `emission`.
        temperature: Temperature,
        /// Whether the back side emits too. Default: false.
        emits_both_ways: bool,
        /// Whether the camera sees through the back of its faces. Default: false.
        single_sided: bool,
        /// The name of a material for the back of its faces. Both must be opaque.
        back: Located<MaterialName>,
        /// A tangent-space normal map, with green pointing up the image.
        normal_map: TextureUse,
        /// A height map.
        bump_map: TextureUse,
        /// A factor on a normal map's tilt, or a bump map's height: in texels for an image over texture coordinates,
        /// and else in the mesh's units. Default: 1, and for a pattern a tenth of its cells' size.
        relief_strength: Number,
        /// Whether the relief shades itself under grazing light, as in Mitsuba 3. Default: false.
        relief_shadowing: bool,
        /// 0 cuts the surface out. Default: 1, and for pbr and unlit the alpha of the `color` image.
        opacity: OrTexture<Fraction>,
        /// Cuts out all that is less opaque than this, and makes the rest solid.
        alpha_cutoff: Fraction,
        /// 0 is polished. Metals and pbr take a texture. Default: 0; 0.5 for pbr; 0.3 for subsurface and hair.
        roughness: OrTexture<Fraction>,
        /// Metal, glass and coated diffuse: how the slopes of a rough surface are spread. Default: "ggx".
        distribution: Choice<Distribution>,
        /// The index of refraction. Default: 1.5; 1.4 for subsurface; 1.55 for hair.
        ior: Positive,
        /// Glass and pbr: after a distance d inside, exp(-absorption * d) of the light is left. Hair: over one radius.
        absorption: Color,
        /// Glass and pbr: where solids overlap, the highest fills the space, and of equals the smallest. Default: 0.
        priority: Whole<0>,
        /// Glass and pbr: 20 over the Abbe number; 0.33 is crown glass. Default: 0.
        dispersion: NonNegative,
        /// Glass: whether `ior` is the ratio of the indices at each face, whatever lies around. Default: false.
        fixed_ratio: bool,
        /// Glass, pbr and invisible: fog or smoke in the solid.
        medium: Box<Located<MediumTable>>,
        /// Metals: one whose index has been measured.
        metal: Choice<NamedMetal>,
        /// Metals: the real part of the index of refraction.
        eta: Color,
        /// Metals: the imaginary part of the index of refraction.
        k: Color,
        /// Metals and pbr: makes it rougher one way, as brushing does. Default: 0.
        anisotropy: OrTexture<Fraction>,
        /// Metals and pbr: that way, in degrees from the way that the first texture coordinate grows. Default: 0.
        anisotropy_rotation: Number,
        /// Metals and pbr: turns it further, by a direction in red and green.
        anisotropy_map: TextureUse,
        /// Pbr: 0 for a dielectric, 1 for a metal. Default: 0.
        metallic: OrTexture<Fraction>,
        /// Pbr: a factor on the dielectric's reflection. Default: 1.
        specular: OrTexture<Fraction>,
        /// Pbr: a factor on what the dielectric reflects head on. Default: 1.
        specular_color: OrTexture<Color>,
        /// Pbr: the share of the dielectric that is glass. Default: 0.
        transmission: OrTexture<Fraction>,
        /// Glass and pbr: whether light meets a thin wall, which does not bend it. Of glass, it is a whole pane.
        /// Default: false.
        thin: bool,
        /// Pbr: the colour of a cloth's fibres, which catch light at its rim. Default: 0.
        sheen: OrTexture<Color>,
        /// Pbr: 0 keeps the sheen to the rim. Default: 0.5.
        sheen_roughness: OrTexture<Fraction>,
        /// Pbr: the share of the surface that a thin film covers. Default: 0.
        iridescence: OrTexture<Fraction>,
        /// Pbr: the film's index of refraction. Default: 1.3.
        iridescence_ior: Positive,
        /// Pbr: the film's thickness in nanometres, or [least, most]. Default: [100, 400].
        iridescence_thickness: OneOrEach<NonNegative, 2>,
        /// Pbr: chooses between the least and the most thickness. Without it, the most counts.
        iridescence_thickness_map: TextureUse,
        /// Pbr: the share of the diffuse light that goes out on the far side, as through a leaf. Default: 0.
        diffuse_transmission: OrTexture<Fraction>,
        /// Pbr: the colour of that light. Default: `color`.
        diffuse_transmission_color: OrTexture<Color>,
        /// Pbr: the share of the specular reflection that goes back the way that it came. Default: 0.
        retroreflection: OrTexture<Fraction>,
        /// Pbr: the strength of a clear coat. Default: 0.
        coat: OrTexture<Fraction>,
        /// Pbr and coated: the coat's roughness. Default: 0.
        coat_roughness: OrTexture<Fraction>,
        /// Pbr: the coat's own normal map.
        coat_normal_map: TextureUse,
        /// Pbr: the coat's own height map.
        coat_bump_map: TextureUse,
        /// Pbr: as `relief_strength`, for the coat's map.
        coat_relief_strength: Number,
        /// Coated: the varnish's index of refraction. Default: 1.5.
        coat_ior: CoatIor,
        /// Coated: on one straight way through the varnish, exp(-coat_absorption) of the light is left. Default: 0.
        coat_absorption: Color,
        /// Coated diffuse: whether the base keeps its colour, which real varnish deepens. Default: false.
        keeps_color: bool,
        /// Subsurface: how far light goes between scatterings, as a number or [r, g, b]. Default: 0.05.
        distance: Color,
        /// Hair: the dark pigment; 0.3 is blond, 1.3 brown and 8 black.
        eumelanin: NonNegative,
        /// Hair: the red pigment.
        pheomelanin: NonNegative,
        /// Hair: the roughness around the fibre. Default: 0.3.
        radial_roughness: Fraction,
        /// Hair: the tilt of its scales, in degrees. Default: 2.
        tilt: Tilt,
        /// Mix: the names of two materials.
        materials: Located<Vec<MaterialName>>,
        /// Mix: the share of the second. Default: 0.5.
        amount: OrTexture<Fraction>,
    }
}

impl MaterialTable {
    pub fn kind(&self) -> MaterialType {
        self.r#type.unwrap_or_default()
    }

    fn check(&self, keys: &mut Keys) {
        if matches!(self.color, Some(OrTexture::Plain(color)) if color.max_element() > 2.0) {
            keys.report("color", "a surface's `color` runs from 0 to 1; write 8-bit codes as \"#rrggbb\"");
        }
        // An unknown type has been reported, and says nothing of which keys apply.
        if keys.has("type") && self.r#type.is_none() {
            return;
        }
        let kind = self.kind();
        keys.allow_only(kind.title(), &Self::keys(), &kind.keys());
        if keys.has("normal_map") {
            keys.forbid("a material with a `normal_map`", &["bump_map"]);
        }
        match kind {
            MaterialType::Metal | MaterialType::CoatedMetal => check_metal(keys),
            MaterialType::Pbr => self.check_pbr(keys),
            MaterialType::Glass => self.check_glass(keys),
            MaterialType::Subsurface => self.check_subsurface(keys),
            MaterialType::Hair => self.check_hair(keys),
            MaterialType::Mix => check_mix(keys),
            _ => {}
        }
    }

    fn check_glass(&self, keys: &mut Keys) {
        self.check_plain_roughness(keys);
        if self.thin == Some(true) {
            keys.forbid("a `thin` material", &[SOLID, &["fixed_ratio", "distribution"]].concat());
        }
    }

    fn check_pbr(&self, keys: &mut Keys) {
        if keys.has("coat_normal_map") {
            keys.forbid("a material with a `coat_normal_map`", &["coat_bump_map"]);
        }
        if self.thin == Some(true) {
            keys.forbid("a `thin` material", SOLID);
        } else if !keys.has("transmission") {
            keys.forbid("a pbr material with no `transmission`", &["medium"]);
        }
        if keys.has("iridescence_thickness_map")
            && self.iridescence_thickness.is_some_and(|[least, most]| least == most)
        {
            keys.report("iridescence_thickness", "with a map, `iridescence_thickness` must be [least, most]");
        }
    }

    fn check_subsurface(&self, keys: &mut Keys) {
        self.check_plain_roughness(keys);
        self.check_dense_ior(keys);
        if self.distance.is_some_and(|distance| distance.max_element() == 0.0) {
            keys.report("distance", "`distance` must be above 0 in some channel");
        }
    }

    fn check_hair(&self, keys: &mut Keys) {
        self.check_plain_roughness(keys);
        self.check_dense_ior(keys);
        if keys.has("absorption") {
            keys.forbid("hair with an `absorption`", &[COLOR, PIGMENTS].concat());
        } else if PIGMENTS.iter().any(|key| keys.has(key)) {
            keys.forbid("hair with `eumelanin` or `pheomelanin`", COLOR);
        }
    }

    fn check_plain_roughness(&self, keys: &mut Keys) {
        if matches!(self.roughness, Some(OrTexture::Texture(_))) {
            keys.report("roughness", "only a metal or a `pbr` material takes a texture for `roughness`");
        }
    }

    fn check_dense_ior(&self, keys: &mut Keys) {
        if self.ior.is_some_and(|ior| !(1.0..=4.0).contains(&ior)) {
            keys.report("ior", &format!("`ior` must be from 1 to 4 for {}", self.kind().title()));
        }
    }
}

fn check_metal(keys: &mut Keys) {
    if keys.has("metal") {
        keys.forbid("a named `metal`", &["eta", "k"]);
    } else if keys.has("eta") || keys.has("k") {
        keys.require("a metal's index", &["eta", "k"]);
    }
}

fn check_mix(keys: &mut Keys) {
    keys.require("a mix", &["materials"]);
    if keys.length_of("materials").is_some_and(|count| count != 2) {
        keys.report("materials", "a mix needs two `materials`; for more, mix it again");
    }
}

/// A name in `[materials]`.
pub struct MaterialName;

impl Form for MaterialName {
    type Value = MaterialId;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<MaterialId> {
        let name = String::read(raw, context)?;
        let index = context.find(raw.span().into(), "material", &name, |context| &context.material_names)?;
        Some(MaterialId(index as u32))
    }

    fn schema(definitions: &mut Definitions) -> Json {
        String::schema(definitions)
    }
}
