//! Images in materials: a path alone, or a table that says how to lay the image on.

use super::context::ParseContext;
use super::diagnostic::{Diagnostic, Location};
use super::form::{Definitions, Form, Raw, any_of};
use super::table::{Keys, table};
use super::values::{Choice, Color, File, Number, OneOrEach};
use crate::Error;
use crate::formats::Files;
use crate::scene::{Texture, TextureFilter, Wrap};
use glam::{Affine2, DVec2, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value as Json;
use toml::de::DeValue;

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
    /// An image, and how it is laid over the mesh's texture coordinates.
    TextureTable checked by check {
        /// The image file.
        image: File,
        /// Multiplies the image. Default: 1.
        factor: Color,
        /// How many times the image repeats, along both axes or as [u, v]. Default: 1.
        scale: OneOrEach<Number, 2>,
        /// Degrees by which the coordinates are turned, after `scale`. Default: 0.
        rotate: Number,
        /// Added to the coordinates last. Default: [0, 0].
        offset: [Number; 2],
        /// What lies beyond the image's edge. Default: "repeat".
        wrap: Choice<WrapMode>,
        /// Where one number is wanted, the channel that holds it. Default: "red", and for opacity any alpha.
        channel: Choice<Channel>,
        /// What lies between texels. Default: "bilinear".
        filter: Choice<TextureFilter>,
    }
}

impl TextureTable {
    fn check(&self, keys: &mut Keys) {
        keys.require("a texture", &["image"]);
    }

    pub fn factor(&self) -> Vec3 {
        self.factor.unwrap_or(Vec3::ONE)
    }

    pub fn load(&self, files: &Files) -> Result<Texture, Diagnostic> {
        let path =
            self.image.as_ref().ok_or_else(|| Location::File.blame(Error::malformed("a texture needs `image`")))?;
        let bitmap = files.image(&path.value).map_err(|error| path.location.blame(error))?;
        let scale = DVec2::from(self.scale.unwrap_or([1.0; 2]));
        let offset = DVec2::from(self.offset.unwrap_or_default());
        let angle = self.rotate.unwrap_or(0.0).to_radians() as f32;
        let wrap = match self.wrap {
            None | Some(WrapMode::Repeat) => Wrap::Repeat,
            Some(WrapMode::Mirror) => Wrap::Mirror,
            Some(WrapMode::Clamp) => Wrap::Clamp,
        };
        Ok(Texture {
            transform: Affine2::from_scale_angle_translation(scale.as_vec2(), angle, offset.as_vec2()),
            wrap: [wrap; 2],
            channel: self.channel.map_or(0, |channel| channel as usize),
            filter: self.filter.unwrap_or_default(),
            ..Texture::new(bitmap)
        })
    }
}

/// A path, or a [`TextureTable`].
pub struct ImageForm;

impl Form for ImageForm {
    type Value = TextureTable;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<TextureTable> {
        if raw.get_ref().is_table() {
            TextureTable::read(raw, context).filter(|table| table.image.is_some())
        } else {
            File::read(raw, context).map(|path| TextureTable { image: Some(path), ..TextureTable::default() })
        }
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(File::schema(definitions), TextureTable::schema(definitions))
    }
}

/// A plain value, or an image in its place.
pub enum OrImage<T> {
    Plain(T),
    Image(Box<TextureTable>),
}

impl<F: Form> Form for OrImage<F> {
    type Value = OrImage<F::Value>;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self::Value> {
        let is_image = match raw.get_ref() {
            // What has no extension is more likely a colour or a number in quotes, and is best reported as such.
            DeValue::String(text) => text.contains('.') && text.parse::<f64>().is_err(),
            other => other.is_table(),
        };
        if is_image {
            Box::<ImageForm>::read(raw, context).map(OrImage::Image)
        } else {
            F::read(raw, context).map(OrImage::Plain)
        }
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(F::schema(definitions), ImageForm::schema(definitions))
    }
}
