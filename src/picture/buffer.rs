//! A finished picture.

use crate::{Error, Result};
use glam::{UVec2, Vec3, Vec4};

/// Linear radiance, row by row from the top.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    /// Width and height.
    pub size: UVec2,
    /// Red, green and blue, premultiplied by alpha, and alpha.
    pub pixels: Vec<Vec4>,
    /// Whether alpha is worth writing. If not, it is 1 everywhere.
    pub has_alpha: bool,
    /// Further channels, for compositing and denoising.
    pub layers: Vec<Layer>,
    /// A plain colour behind the scene, if there is one.
    pub backdrop: Option<Backdrop>,
}

impl Picture {
    /// Refuses a picture that is empty, or whose pixels, layers or backdrop do not match its size.
    pub fn validate(&self) -> Result<()> {
        if self.size.min_element() == 0 {
            return Err(Error::invalid("the picture has no pixels"));
        }
        self.check_length("pixels", self.pixels.len())?;
        for layer in &self.layers {
            self.check_length(&format!("values in the layer `{}`", layer.name), layer.values.len())?;
        }
        if let Some(backdrop) = &self.backdrop {
            self.check_length("shares of its backdrop", backdrop.shares.len())?;
        }
        Ok(())
    }

    /// Whether all that it shows is black, but for a backdrop. A backdrop with nothing before it is not.
    pub fn is_unlit(&self) -> bool {
        /// A pixel's share of the backdrop is rounded by less than this.
        const ROUNDING: f32 = 1e-5;

        let Some(backdrop) = self.backdrop.as_ref().filter(|backdrop| backdrop.color != Vec3::ZERO) else {
            return self.pixels.iter().all(|pixel| pixel.truncate() == Vec3::ZERO);
        };
        let rounding = ROUNDING * backdrop.color.max_element();
        let is_black = |(pixel, &share): (&Vec4, &f32)| {
            pixel.truncate().abs_diff_eq(backdrop.color * share, if share > 0.0 { rounding } else { 0.0 })
        };
        self.pixels.iter().zip(&backdrop.shares).all(is_black) && backdrop.shares.contains(&0.0)
    }

    /// Whether it has a backdrop, and nothing solid before that.
    pub(crate) fn is_all_backdrop(&self) -> bool {
        self.backdrop.as_ref().is_some_and(|backdrop| !backdrop.shares.contains(&0.0))
    }

    /// Refuses a buffer that does not have one value for each pixel.
    pub(super) fn check_length(&self, what: &str, length: usize) -> Result<()> {
        if length as u64 == self.size.as_u64vec2().element_product() {
            return Ok(());
        }
        Err(Error::invalid(format!("a picture of {}x{} has {length} {what}", self.size.x, self.size.y)))
    }
}

/// A colour that is part of a picture's pixels, but that no tone curve should change: white stays white.
#[derive(Clone, Debug, PartialEq)]
pub struct Backdrop {
    /// Its radiance.
    pub color: Vec3,
    /// For each pixel, the share of it that shows.
    pub shares: Vec<f32>,
}

/// One further channel of a picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// The name in an EXR file, such as `albedo.R`.
    pub name: String,
    /// One value per pixel.
    pub values: Vec<f32>,
}
