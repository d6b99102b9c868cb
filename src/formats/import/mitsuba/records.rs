//! What plugins become on their way to tables.

use crate::formats::import::spectrum::{light_color, surface_color};
use crate::formats::import::value::{Table, table};
use glam::{DAffine3, DVec3};

const LUMINANCE: DVec3 = DVec3::new(0.212_671, 0.715_160, 0.072_169);

/// What a texture is taken for where only a constant will do.
const MID_GREY: f64 = 0.5;

/// How the texture coordinates that we keep for a mesh relate to Mitsuba's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum UvLayout {
    /// Our `v` is 1 minus Mitsuba's, as for OBJ files and spheres.
    Upward,
    /// They are the same, and from the front `v` runs down where `u` runs right, as in most other mesh files.
    Downward,
    /// They are the same, and `v` runs up, so images are upside down, as on rectangles.
    Parametric,
}

impl UvLayout {
    /// That of the same coordinates on a shape that may be mirrored, or have its front and back swapped.
    #[must_use]
    pub fn reversed_if(self, is_reversed: bool) -> Self {
        match self {
            Self::Downward if is_reversed => Self::Parametric,
            Self::Parametric if is_reversed => Self::Downward,
            _ => self,
        }
    }
}

/// What a spectrum stands for, on which its colour depends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Surface,
    Light,
}

impl Role {
    pub fn color_of(self, spectrum: &dyn Fn(f64) -> f64) -> DVec3 {
        match self {
            Self::Surface => surface_color(spectrum),
            Self::Light => light_color(spectrum),
        }
    }
}

/// A constant, which multiplies a pattern.
#[derive(Clone)]
pub struct Input {
    /// It is never negative.
    pub factor: DVec3,
    pub pattern: Pattern,
}

#[derive(Clone)]
pub enum Pattern {
    Constant,
    VertexColors,
    Texture { hint: String, table: Table },
}

impl Input {
    pub fn color(color: DVec3) -> Self {
        Self { factor: color.max(DVec3::ZERO), pattern: Pattern::Constant }
    }

    pub fn grey(value: f64) -> Self {
        Self::color(DVec3::splat(value))
    }

    pub fn texture(hint: &str, table: Table) -> Self {
        Self { factor: DVec3::ONE, pattern: Pattern::Texture { hint: hint.to_owned(), table } }
    }

    #[must_use]
    pub fn times(self, factor: DVec3) -> Self {
        Self { factor: self.factor * factor.max(DVec3::ZERO), ..self }
    }

    pub fn as_color(&self) -> Option<DVec3> {
        matches!(self.pattern, Pattern::Constant).then_some(self.factor)
    }

    pub fn as_number(&self) -> Option<f64> {
        self.as_color().map(luminance)
    }

    /// Its value, or a guess at that of a pattern.
    pub fn usual_color(&self) -> DVec3 {
        self.as_color().unwrap_or(self.factor * MID_GREY)
    }

    /// The same as a number from 0 to 1.
    pub fn usual_number(&self) -> f64 {
        luminance(self.usual_color()).min(1.0)
    }
}

/// That of a grey is exact.
pub fn luminance(color: DVec3) -> f64 {
    if color == DVec3::splat(color.x) { color.x } else { color.dot(LUMINANCE) }
}

/// What becomes of light that meets a surface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    Opaque,
    /// Some gets through, but not into a solid that could hold a medium.
    Wall,
    Solid,
    /// There is no surface.
    Null,
}

/// A material, but for its emission and its medium.
#[derive(Clone)]
pub struct Surface {
    pub table: Table,
    pub passage: Passage,
    /// Whether it depends on the scale of its mesh.
    pub has_bumps: bool,
}

impl Surface {
    pub fn new(table: Table, passage: Passage) -> Self {
        Self { table, passage, has_bumps: false }
    }

    /// Its table is the form that can be a part of a mix.
    pub fn null() -> Self {
        Self::new(table! { "color" => 0.0, "opacity" => 0.0 }, Passage::Null)
    }

    pub fn black() -> Self {
        Self::new(table! { "color" => 0.0 }, Passage::Opaque)
    }
}

#[derive(Clone)]
pub struct Medium {
    pub table: Table,
    /// From the space of its grids' files, if it has any.
    pub to_world: Option<DAffine3>,
}

impl Medium {
    pub fn placed(self, from_world: DAffine3) -> Table {
        match self.to_world {
            Some(to_world) => self.table.with("matrix", from_world * to_world),
            None => self.table,
        }
    }
}
