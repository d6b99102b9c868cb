//! The side that a scene is seen from.

use super::transforms::turn;
use crate::{Error, Result};
use glam::{DMat3, DVec3};

/// The side that a scene is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Degrees about +Y: 0 looks from +Z, and 90 from +X.
    pub azimuth: f64,
    /// Degrees above the horizon.
    pub elevation: f64,
}

impl View {
    pub(in crate::scene) const THREE_QUARTER: Self = Self { azimuth: 35.0, elevation: 20.0 };

    /// The views that have names.
    pub const NAMED: [(&str, Self); 7] = [
        ("three-quarter", Self::THREE_QUARTER),
        ("front", Self { azimuth: 0.0, elevation: 0.0 }),
        ("back", Self { azimuth: 180.0, elevation: 0.0 }),
        ("left", Self { azimuth: -90.0, elevation: 0.0 }),
        ("right", Self { azimuth: 90.0, elevation: 0.0 }),
        ("top", Self { azimuth: 0.0, elevation: 90.0 }),
        ("bottom", Self { azimuth: 0.0, elevation: -90.0 }),
    ];

    /// Unit vectors to the right, upwards and towards the viewer, as columns.
    pub(in crate::scene) fn axes(self) -> DMat3 {
        turn(DVec3::Y, self.azimuth) * turn(DVec3::X, -self.elevation)
    }

    pub(in crate::scene) fn is_finite(self) -> bool {
        self.azimuth.is_finite() && self.elevation.is_finite()
    }

    fn parse_angles(text: &str) -> Option<Self> {
        let (azimuth, elevation) = text.split_once(',')?;
        let view = Self { azimuth: azimuth.trim().parse().ok()?, elevation: elevation.trim().parse().ok()? };
        view.is_finite().then_some(view)
    }
}

impl std::str::FromStr for View {
    type Err = Error;

    /// Reads a name, or `AZIMUTH,ELEVATION`.
    fn from_str(text: &str) -> Result<Self> {
        if let Some(&(_, view)) = Self::NAMED.iter().find(|(name, _)| *name == text) {
            return Ok(view);
        }
        Self::parse_angles(text).ok_or_else(|| {
            let names = Self::NAMED.map(|(name, _)| name).join(", ");
            Error::invalid(format!("expected {names}, or AZIMUTH,ELEVATION in degrees"))
        })
    }
}
