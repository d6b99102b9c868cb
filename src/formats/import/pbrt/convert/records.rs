//! What declarations become on their way to tables.

use crate::formats::import::builder::Name;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::sources::Source;
use crate::formats::import::value::Table;
use glam::{DAffine3, DVec3};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Color,
    Number,
    /// A number of which only the differences count.
    Height,
}

#[derive(Clone)]
pub struct Texture {
    /// It refers to its parts by name, so it is small however deep they are.
    pub table: Table,
    /// About its mean.
    pub typical: DVec3,
    pub hint: String,
    pub source: Source,
}

impl Texture {
    pub fn new(table: Table, typical: DVec3, declaration: &Declaration) -> Self {
        Self { table, typical, hint: declaration.name.clone(), source: declaration.source }
    }
}

/// A number has three equal channels.
#[derive(Clone)]
pub struct Signal {
    /// It may be negative.
    pub factor: DVec3,
    pub texture: Option<Texture>,
}

impl From<DVec3> for Signal {
    fn from(factor: DVec3) -> Self {
        Self { factor, texture: None }
    }
}

impl From<f64> for Signal {
    fn from(number: f64) -> Self {
        DVec3::splat(number).into()
    }
}

impl From<Texture> for Signal {
    fn from(texture: Texture) -> Self {
        Self { factor: DVec3::ONE, texture: Some(texture) }
    }
}

impl Signal {
    pub fn as_constant(&self) -> Option<DVec3> {
        (self.texture.is_none() || self.factor == DVec3::ZERO).then_some(self.factor)
    }

    pub fn is_zero(&self) -> bool {
        self.factor.max_element() <= 0.0
    }

    pub fn typical(&self) -> DVec3 {
        self.factor * self.texture.as_ref().map_or(DVec3::ONE, |texture| texture.typical)
    }

    #[must_use]
    pub fn scaled(self, factor: impl std::ops::Mul<DVec3, Output = DVec3>) -> Self {
        Self { factor: (factor * self.factor).clamp(DVec3::splat(-1e30), DVec3::splat(1e30)), ..self }
    }

    /// A colour as a number.
    #[must_use]
    pub fn into_number(mut self) -> Self {
        if let Some(texture) = &mut self.texture {
            texture.table.set("channel", "mean");
        }
        Self { factor: DVec3::splat(self.factor.element_sum() / 3.0), ..self }
    }
}

#[derive(Clone)]
pub struct ShapeMaterial {
    pub name: Name,
    /// Whether the shape must be turned over, to have its medium behind it.
    pub flips: bool,
    pub is_hidden_from_camera: bool,
    pub needs_uvs: bool,
    /// Solid, and with no medium or light.
    pub is_glass: bool,
    pub has_normal_map: bool,
}

#[derive(Clone)]
pub struct Medium {
    pub table: Table,
    /// From the space of its grids, if it has any.
    pub to_world: Option<DAffine3>,
}

/// Brings each channel into the range of our colours. NaN becomes 0.
pub fn cut(color: DVec3) -> DVec3 {
    color.map(|channel| if channel > 0.0 { channel.min(1e30) } else { 0.0 })
}
