//! Textures as they are written: an image's path, a name in `[textures]`, or a table.

use super::colors::Color;
use super::context::ParseContext;
use super::form::{Definitions, Form, Located, Raw, any_of, expected};
use super::table::{Keys, table};
use super::transform::Matrix;
use super::values::{Choice, File, Fraction, Number, OneOrEach, Whole};
use crate::limits::RAMP_COLORS;
use crate::scene::{TextureEncoding, TextureFilter};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value as Json;
use toml::de::DeValue;

const MOST_OCTAVES: u64 = 16;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TextureType {
    /// An image file
    #[default]
    Image,
    /// Unit cells of 0 and 1 by turns
    Checker,
    /// Clouds from 0 to 1, about a unit across
    Noise,
    /// From 0 to 1 along the first coordinate
    Gradient,
    /// From 0 at the origin to 1 at a distance of 1
    RadialGradient,
    /// A place on a ramp of colours or textures
    Mix,
    /// One colour or texture times another
    Product,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MappingType {
    /// The mesh's texture coordinates
    Uv,
    /// The mesh's own space; an image is projected along Z
    Position,
    /// Three projections along the axes, each where the surface faces it
    Planes,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    /// Red, or grey
    Red,
    /// Green
    Green,
    /// Blue
    Blue,
    /// Alpha
    Alpha,
    /// The mean of red, green and blue
    Mean,
    /// Their luminance
    Luminance,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WrapMode {
    /// The image again
    Repeat,
    /// Its mirror image
    Mirror,
    /// The texels of the edge
    Clamp,
}

table! {
    /// An image or a pattern, and how it is laid over a mesh.
    TextureTable checked by check {
        /// Default: "image".
        r#type: Choice<TextureType>,
        /// Image: the file.
        image: File,
        /// Image: what lies beyond its edge. Default: "repeat".
        wrap: Choice<WrapMode>,
        /// Image: what lies between texels. Default: "bilinear".
        filter: Choice<TextureFilter>,
        /// Image: what its integers stand for. Default: "auto".
        encoding: Choice<TextureEncoding>,
        /// Noise: the layers, from 1 to 16, each twice as fine as the one before. Default: 4.
        octaves: Whole<1>,
        /// Noise: how strong each layer is beside the one before. Default: 0.5.
        roughness: Fraction,
        /// Noise: whether it has sharp, dark veins. Default: false.
        turbulence: bool,
        /// Colours or textures, spread evenly from 0 to 1; or the two factors of a product.
        colors: Vec<OrTexture<Color>>,
        /// Mix: the place on the ramp of `colors`. Default: 0.5.
        amount: OrTexture<Fraction>,
        /// Multiplies the texture. Default: 1.
        factor: Color,
        /// Where one number is wanted, the channel that holds it. Default: "red", and for opacity any alpha.
        channel: Choice<Channel>,
        /// The coordinates that it is laid over. Default: "uv", and "position" for noise.
        mapping: Choice<MappingType>,
        /// How many times it repeats in a unit: a number, or [u, v], or in space [x, y, z]. Default: 1.
        scale: PerAxis,
        /// Degrees by which the coordinates are turned, after `scale`: a number, or in space [x, y, z]. Default: 0.
        rotate: PerAxis,
        /// Added to the coordinates last: [u, v], or in space [x, y, z]. Default: 0.
        offset: PerAxis,
        /// Instead of `scale`, `rotate` and `offset`: 16 numbers, row by row. Texture coordinates count as [u, v, 0].
        matrix: Box<Matrix>,
    }
}

impl TextureTable {
    fn check(&self, keys: &mut Keys) {
        const COMMON: &[&str] = &["type", "factor", "channel"];
        const PLACEMENT: &[&str] = &["mapping", "scale", "rotate", "offset", "matrix"];
        const NOISE: &[&str] = &["colors", "octaves", "roughness", "turbulence"];
        // An unknown type has been reported, and says nothing of which keys apply.
        if keys.has("type") && self.r#type.is_none() {
            return;
        }
        let mut expect = |owner: &str, required: &[&str], own: &[&str], placement: &[&str]| {
            keys.require(owner, required);
            keys.allow_only(owner, &Self::keys(), &[COMMON, required, own, placement]);
        };
        match self.kind() {
            TextureType::Image => expect("an image texture", &["image"], &["wrap", "filter", "encoding"], PLACEMENT),
            TextureType::Checker => expect("a checker", &[], &["colors"], PLACEMENT),
            TextureType::Noise => expect("noise", &[], NOISE, PLACEMENT),
            TextureType::Gradient | TextureType::RadialGradient => expect("a gradient", &[], &["colors"], PLACEMENT),
            TextureType::Mix => expect("a mix of textures", &["colors"], &["amount"], &[]),
            TextureType::Product => expect("a product of textures", &["colors"], &[], &[]),
        }
        if self.octaves.is_some_and(|octaves| octaves > MOST_OCTAVES) {
            keys.report("octaves", &format!("noise has at most {MOST_OCTAVES} `octaves`"));
        }
        if keys.has("matrix") {
            keys.forbid("a texture with a `matrix`", &["scale", "rotate", "offset"]);
        }
        self.check_colors(keys);
        let has_parts_alone = matches!(self.kind(), TextureType::Mix | TextureType::Product);
        if !has_parts_alone && keys.has("mapping") == self.mapping.is_some() {
            self.check_axes(keys);
        }
    }

    fn check_colors(&self, keys: &mut Keys) {
        match (keys.length_of("colors"), self.kind()) {
            (None | Some(2), _) | (_, TextureType::Image) => {}
            (_, TextureType::Product) => keys.report("colors", "a product needs two `colors`"),
            (_, TextureType::Checker) => keys.report("colors", "a checker needs two `colors`"),
            (Some(0 | 1), _) => keys.report("colors", "a ramp needs two or more `colors`"),
            (Some(count), _) => keys.report_failure("colors", RAMP_COLORS.check(count as u64)),
        }
    }

    fn check_axes(&self, keys: &mut Keys) {
        let mut expect = |key: &str, given: Option<PerAxis>, counts: &[usize], forms: &str| {
            if given.is_some_and(|given| !counts.contains(&given.count)) {
                keys.report(key, &format!("`{key}` must be {forms}"));
            }
        };
        if self.mapping() == MappingType::Uv {
            expect("scale", self.scale, &[1, 2], "a number or [u, v] when `mapping` is \"uv\"");
            expect("rotate", self.rotate, &[1], "one number when `mapping` is \"uv\"");
            expect("offset", self.offset, &[1, 2], "[u, v] when `mapping` is \"uv\"");
        } else {
            expect("scale", self.scale, &[1, 3], "a number or [x, y, z] unless `mapping` is \"uv\"");
            expect("rotate", self.rotate, &[3], "[x, y, z] unless `mapping` is \"uv\"");
            expect("offset", self.offset, &[1, 3], "[x, y, z] unless `mapping` is \"uv\"");
        }
    }

    pub fn kind(&self) -> TextureType {
        self.r#type.unwrap_or_default()
    }

    pub fn mapping(&self) -> MappingType {
        self.mapping.unwrap_or(if self.kind() == TextureType::Noise { MappingType::Position } else { MappingType::Uv })
    }

    /// The textures among its `colors` and `amount`.
    pub fn parts(&self) -> impl Iterator<Item = &TextureUse> {
        let colors = self.colors.iter().flatten().filter_map(OrTexture::texture);
        colors.chain(self.amount.as_ref().and_then(OrTexture::texture))
    }
}

/// One number for all axes, or one for each of two or three.
#[derive(Clone, Copy)]
pub struct PerAxis {
    pub values: [f64; 3],
    count: usize,
}

impl Form for PerAxis {
    type Value = Self;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self> {
        match raw.get_ref().as_array().map_or(1, |items| items.len()) {
            2 => <[Number; 2]>::read(raw, context).map(|[u, v]| Self { values: [u, v, 0.0], count: 2 }),
            3 => <[Number; 3]>::read(raw, context).map(|values| Self { values, count: 3 }),
            _ if raw.get_ref().is_array() => expected("a number, or a list of 2 or 3", raw, context),
            _ => Number::read(raw, context).map(|one| Self { values: [one; 3], count: 1 }),
        }
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(OneOrEach::<Number, 2>::schema(definitions), <[Number; 3]>::schema(definitions))
    }
}

/// A texture where it is used. A path alone stands for a table with that `image`.
pub enum TextureUse {
    /// By its position in `[textures]`.
    Named(Located<usize>),
    Inline(Box<Located<TextureTable>>),
}

impl Form for TextureUse {
    type Value = Self;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self> {
        let location = raw.span().into();
        let table = match raw.get_ref() {
            DeValue::Table(_) => TextureTable::read(raw, context)?,
            DeValue::String(name) if is_name(name, context) => {
                let value = context.find(location, "texture", name, |context| &context.texture_names)?;
                return Some(Self::Named(Located { value, location }));
            }
            DeValue::String(_) => TextureTable { image: Some(File::read(raw, context)?), ..TextureTable::default() },
            _ => return expected("a texture: a path, a name or a table", raw, context),
        };
        Some(Self::Inline(Box::new(Located { value: table, location })))
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(String::schema(definitions), TextureTable::schema(definitions))
    }
}

/// Whether a string is a texture's name, or is more likely a misspelt one than a path, a colour or a number.
fn is_name(text: &str, context: &ParseContext) -> bool {
    let looks_like_one = !text.contains(['.', '#', '/']) && text.parse::<f64>().is_err();
    context.texture_names.contains_key(text) || looks_like_one && !context.texture_names.is_empty()
}

/// A plain value, or a texture in its place.
pub enum OrTexture<T> {
    Plain(T),
    Texture(TextureUse),
}

impl<T> OrTexture<T> {
    pub fn texture(&self) -> Option<&TextureUse> {
        match self {
            Self::Plain(_) => None,
            Self::Texture(texture) => Some(texture),
        }
    }
}

impl<F: Form> Form for OrTexture<F> {
    type Value = OrTexture<F::Value>;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self::Value> {
        let is_texture = match raw.get_ref() {
            // What has no extension is more likely a colour or a number in quotes, and is best reported as such.
            DeValue::String(text) => is_name(text, context) || text.contains('.') && text.parse::<f64>().is_err(),
            other => other.is_table(),
        };
        if is_texture {
            TextureUse::read(raw, context).map(OrTexture::Texture)
        } else {
            F::read(raw, context).map(OrTexture::Plain)
        }
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(F::schema(definitions), TextureUse::schema(definitions))
    }
}
