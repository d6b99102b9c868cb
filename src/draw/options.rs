//! What a drawing is to show.

use crate::accel::PlaneStrategy;
use crate::{Error, Result};

/// What a drawing shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Style {
    /// Faces in their materials' colours, lit from over the viewer's shoulder
    #[default]
    Shaded,
    /// The edges of every triangle
    Wireframe,
    /// Silhouettes, creases and boundaries
    #[cfg_attr(feature = "cli", value(alias = "line"))]
    Lines,
    /// Shaded faces with those lines on top
    Outlined,
}

/// How to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// What to show.
    pub style: Style,
    /// Faces that meet at more than this many degrees form a crease. It must be finite.
    pub crease_angle: f64,
    /// Whether the hidden parts of lines are wanted too.
    pub hidden_lines: bool,
    /// How the BSP tree picks its planes. It changes where faces are cut, and not what is seen.
    pub planes: PlaneStrategy,
}

impl Default for Options {
    fn default() -> Self {
        Self { style: Style::default(), crease_angle: 30.0, hidden_lines: false, planes: PlaneStrategy::default() }
    }
}

impl Options {
    pub(super) fn validate(&self) -> Result<()> {
        if self.crease_angle.is_finite() {
            Ok(())
        } else {
            Err(Error::invalid("the crease angle must be a finite number of degrees"))
        }
    }
}
