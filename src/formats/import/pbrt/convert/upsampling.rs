//! The colour that a surface has in pbrt-v4, which turns each RGB into a spectrum before it multiplies them.
//!
//! A product of spectra is not the product of their colours. That shows most where a strong colour meets a tinted
//! lamp, or meets itself again under a coat. Both are known before rendering, so the surface's colour allows for them.

use super::records::cut;
use crate::formats::import::spectrum::surface_color;
use glam::{DMat3, DVec3};
use std::sync::LazyLock;

const BANDS: usize = 40;
const FIRST_NANOMETRE: f64 = 380.0;
const BAND_NANOMETRES: f64 = 10.0;
const NEWTON_STEPS: u32 = 40;

/// The colour that each band adds to a surface in daylight.
static BAND_COLORS: LazyLock<[DVec3; BANDS]> = LazyLock::new(|| {
    let band_of = |nanometres: f64| (((nanometres - FIRST_NANOMETRE) / BAND_NANOMETRES) as usize).min(BANDS - 1);
    std::array::from_fn(|band| surface_color(&|nanometres| f64::from(band_of(nanometres) == band)))
});

type Spectrum = [f64; BANDS];

/// The light in which surfaces are seen.
pub struct Illuminant {
    /// As a factor on daylight.
    spectrum: Spectrum,
}

/// What lies over a diffuse surface, and sends some of its light back down.
#[derive(Clone, Copy)]
pub struct Coat {
    pub returned: f64,
    /// How often pbrt lets light meet the surface.
    pub bounces: f64,
}

impl Coat {
    pub const NONE: Self = Self { returned: 0.0, bounces: 1.0 };
}

impl Illuminant {
    pub const DAYLIGHT: Self = Self { spectrum: [1.0; BANDS] };

    /// That of lamps of one colour. Those that all but lack a channel show nothing in it, and count as daylight.
    pub fn of_lamps(color: DVec3) -> Self {
        let hue = color / color.max_element();
        if hue.cmpge(DVec3::splat(0.05)).all() && hue.min_element() < 0.99 {
            Self { spectrum: upsample(hue / 2.0) }
        } else {
            Self::DAYLIGHT
        }
    }

    /// The albedo that gives, channel by channel, what this one gives as a spectrum.
    pub fn matching_albedo(&self, albedo: DVec3, coat: Coat) -> DVec3 {
        let is_grey = albedo == DVec3::splat(albedo.x);
        if coat.returned == 0.0 && (is_grey || self.spectrum == Self::DAYLIGHT.spectrum) {
            return albedo;
        }
        let all_bounces = |albedo: f64| {
            let ratio = albedo * coat.returned;
            albedo * (1.0 - libm::pow(ratio, coat.bounces)) / (1.0 - ratio)
        };
        let reflected = if is_grey {
            DVec3::splat(all_bounces(albedo.x))
        } else {
            let spectrum = upsample(albedo);
            let lit = std::array::from_fn(|band| all_bounces(spectrum[band]) * self.spectrum[band]);
            cut(color_of(&lit) / color_of(&self.spectrum))
        };
        // Our own coat sums all bounces.
        (reflected / (1.0 + reflected * coat.returned)).min(DVec3::ONE)
    }
}

fn color_of(spectrum: &Spectrum) -> DVec3 {
    spectrum.iter().zip(&*BAND_COLORS).map(|(value, color)| value * color).sum()
}

/// The sigmoid of a quadratic that has a colour (Jakob and Hanika, 2019), by Newton's method.
fn upsample(color: DVec3) -> Spectrum {
    let powers = |band: usize| {
        let x = 2.0 * band as f64 / BANDS as f64 - 1.0;
        DVec3::new(1.0, x, x * x)
    };
    let spectrum_of = |coefficients: DVec3| -> Spectrum {
        std::array::from_fn(|band| {
            let y = coefficients.dot(powers(band));
            0.5 + y / (2.0 * (1.0 + y * y).sqrt())
        })
    };
    let mut coefficients = DVec3::ZERO;
    for _ in 0..NEWTON_STEPS {
        let error = color - color_of(&spectrum_of(coefficients));
        let mut jacobian = DMat3::ZERO;
        for (band, &band_color) in BAND_COLORS.iter().enumerate() {
            let powers = powers(band);
            let square = 1.0 + coefficients.dot(powers) * coefficients.dot(powers);
            let slope = band_color / (2.0 * square * square.sqrt());
            jacobian += DMat3::from_cols(slope * powers.x, slope * powers.y, slope * powers.z);
        }
        let step = jacobian.inverse() * error;
        if error.abs().max_element() < 1e-5 || !step.is_finite() {
            break;
        }
        // The sigmoid is flat far from 0, where a whole step would overshoot.
        coefficients += step.clamp_length_max(1.0 + coefficients.length() / 2.0);
    }
    spectrum_of(coefficients)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_colour_has_a_spectrum() {
        let levels = [0.0, 0.001, 0.02, 0.2, 0.5, 0.9, 1.0];
        for [red, green] in levels.into_iter().flat_map(|red| levels.map(|green| [red, green])) {
            for color in levels.map(|blue| DVec3::new(red, green, blue)) {
                let found = color_of(&upsample(color));
                assert!(found.abs_diff_eq(color, 0.02), "{color} became {found}");
            }
        }
    }

    #[test]
    fn grey_stays_as_it_is_under_any_lamp() {
        let lamps = Illuminant::of_lamps(DVec3::new(17.0, 12.0, 4.0));
        assert_eq!(lamps.matching_albedo(DVec3::splat(0.5), Coat::NONE), DVec3::splat(0.5));
    }
}
