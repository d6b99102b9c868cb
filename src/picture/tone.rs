//! From radiance to the range of a display.

use glam::{Mat3, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The brightest colour that the default curve leaves alone, which is also the default material's.
const NATURAL_KNEE: f32 = 0.8;

/// How radiance is brought into the range of a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ToneCurve {
    /// Linear up to 0.8, with highlights that roll off: a surface under unit light shows its own colour
    #[default]
    Natural,
    /// Khronos PBR Neutral: much the same, less the 4% that glossy surfaces reflect, which darkens matte ones
    Neutral,
    /// Linear up to 1, and clipped there
    Clip,
    /// AgX: film-like, with bright colours that fade to white
    Agx,
}

/// Exposure and tone curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tone {
    /// In stops: each one doubles the brightness.
    pub exposure: f32,
    /// The curve for formats of limited range. EXR files stay linear.
    pub curve: ToneCurve,
}

impl Tone {
    /// Whether its exposure leaves radiance within what `f32` holds.
    pub(crate) fn is_valid(&self) -> bool {
        self.exposure.abs() <= 100.0
    }

    /// Shows values from 0 to 1 as they are.
    pub const CLIP: Self = Self { exposure: 0.0, curve: ToneCurve::Clip };

    /// The factor that the exposure stands for: exactly 1 at 0 stops.
    pub fn gain(self) -> f32 {
        libm::exp2f(self.exposure)
    }
}

impl ToneCurve {
    /// The linear colour, from 0 to 1, that a display should show for a radiance.
    #[inline]
    pub fn apply(self, radiance: Vec3) -> Vec3 {
        // Far past white on every curve. An overflow to infinity would otherwise come out as NaN, and so black.
        const BRIGHTEST: f32 = 1e18;
        let radiance = radiance.map(|value| if value > 0.0 { value.min(BRIGHTEST) } else { 0.0 });
        let shown = match self {
            Self::Natural => roll_off(radiance, NATURAL_KNEE),
            Self::Neutral => neutral(radiance),
            Self::Clip => radiance,
            Self::Agx => agx(radiance),
        };
        shown.clamp(Vec3::ZERO, Vec3::ONE)
    }
}

/// The Khronos PBR Neutral tone mapper, with the constants of its specification.
#[inline]
fn neutral(radiance: Vec3) -> Vec3 {
    /// What a common dielectric reflects head-on. Taking it off leaves a surface's own colour.
    const FRESNEL: f32 = 0.04;

    let darkest = radiance.min_element();
    let offset = if darkest < 2.0 * FRESNEL { darkest - darkest * darkest / (4.0 * FRESNEL) } else { FRESNEL };
    roll_off(radiance - offset, 0.8 - FRESNEL)
}

/// The shoulder of Khronos PBR Neutral: colours past the knee keep their hue, and fade to white.
#[inline]
fn roll_off(color: Vec3, knee: f32) -> Vec3 {
    const DESATURATION: f32 = 0.15;

    let peak = color.max_element();
    if peak < knee {
        return color;
    }
    let headroom = 1.0 - knee;
    let shown_peak = 1.0 - headroom * headroom / (peak - knee + headroom);
    let saturation = 1.0 / (DESATURATION * (peak - shown_peak) + 1.0);
    (color / peak * saturation + (1.0 - saturation)) * shown_peak
}

/// AgX in Rec. 2020 primaries, with the polynomial fit to its contrast curve that three.js also uses.
fn agx(radiance: Vec3) -> Vec3 {
    const TO_REC_2020: Mat3 =
        Mat3::from_cols_array(&[0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0114, 0.8956]);
    const FROM_REC_2020: Mat3 =
        Mat3::from_cols_array(&[1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187]);
    /// Mixes the primaries a little, which is what lets a bright pure colour reach white.
    const INSET: Mat3 =
        Mat3::from_cols_array(&[0.85663, 0.13732, 0.11190, 0.09512, 0.76124, 0.07680, 0.04825, 0.10144, 0.81130]);
    const OUTSET: Mat3 =
        Mat3::from_cols_array(&[1.12710, -0.14133, -0.14133, -0.11061, 1.15782, -0.11061, -0.01649, -0.01649, 1.25194]);
    /// From 10 stops below a grey of 0.18 to 6.5 stops above it.
    const DARKEST_STOP: f32 = -12.47393;
    const STOPS: f32 = 16.5;
    const CONTRAST: [f32; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];

    let encoded = (INSET * (TO_REC_2020 * radiance)).map(|value| {
        let place = ((libm::log2f(value) - DARKEST_STOP) / STOPS).clamp(0.0, 1.0);
        CONTRAST.iter().fold(0.0, |sum, coefficient| sum * place + coefficient)
    });
    FROM_REC_2020 * (OUTSET * encoded).map(|value| libm::powf(value.max(0.0), 2.2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neutral_follows_its_specification() {
        for (radiance, shown) in [
            ([0.54, 0.34, 0.14], [0.5, 0.3, 0.1]),
            ([0.04; 3], [0.01; 3]),
            ([1.04; 3], [0.88; 3]),
            ([2.0, 0.0, 0.0], [0.961_081, 0.129_584, 0.129_584]),
        ] {
            assert!(ToneCurve::Neutral.apply(radiance.into()).abs_diff_eq(shown.into(), 1e-5), "{radiance:?}");
        }
    }

    #[test]
    fn agx_keeps_grey_and_fades_bright_colours_to_white() {
        assert!(ToneCurve::Agx.apply(Vec3::splat(0.18)).abs_diff_eq(Vec3::splat(0.2145), 1e-3));
        assert!(ToneCurve::Agx.apply(Vec3::X * 1000.0).min_element() > 0.99);
    }

    #[test]
    fn every_curve_rises_from_black_to_white() {
        for curve in [ToneCurve::Natural, ToneCurve::Neutral, ToneCurve::Clip, ToneCurve::Agx] {
            let ramp = (-200..100).map(|step| curve.apply(Vec3::splat(libm::exp2f(step as f32 / 10.0))).y);
            assert!(ramp.is_sorted(), "{curve:?}");
            assert_eq!(curve.apply(Vec3::new(0.0, -1.0, f32::NAN)), Vec3::ZERO);
            assert!(curve.apply(Vec3::INFINITY).min_element() > 0.99);
        }
    }
}
