//! What a denoiser is told beside a picture's colours.

use crate::picture::buffer::Picture;
use crate::{Error, Result};
use glam::Vec3;

/// The albedo and normal layers of a picture.
pub(crate) struct Guides<'a> {
    albedo: [&'a [f32]; 3],
    normal: [&'a [f32]; 3],
}

/// What is known of how a picture was sampled.
#[derive(Default)]
pub(crate) struct Sampling {
    /// That of each pixel's mean, were its samples independent. It is infinite where there is only one.
    pub variance: Option<Vec<Vec3>>,
    /// The most that a pixel has.
    pub samples: Option<u32>,
}

impl<'a> Guides<'a> {
    /// Refuses a picture that is not valid, or lacks the layers.
    pub fn of(picture: &'a Picture) -> Result<Self> {
        picture.validate()?;
        let find = |name: &str| match picture.layers.iter().find(|layer| layer.name == name) {
            Some(layer) => Ok(&layer.values[..]),
            None => Err(Error::invalid("denoising needs a picture with albedo and normal layers")),
        };
        Ok(Self {
            albedo: [find("albedo.R")?, find("albedo.G")?, find("albedo.B")?],
            normal: [find("normal.X")?, find("normal.Y")?, find("normal.Z")?],
        })
    }

    pub fn albedo(&self, pixel: usize) -> Vec3 {
        self.albedo.map(|layer| layer[pixel]).into()
    }

    pub fn normal(&self, pixel: usize) -> Vec3 {
        self.normal.map(|layer| layer[pixel]).into()
    }
}
