//! The colours of hot bodies: Planck's law, as the CIE 1931 observer sees it.

use super::ranges;
use crate::Result;
use crate::picture::color::luminance;
use glam::{DVec3, Vec3};
use std::ops::RangeInclusive;

/// The nanometres that the observer is defined for.
pub(crate) const VISIBLE: RangeInclusive<u16> = 360..=830;

/// The linear Rec. 709 colour of a black body at 500 to 100,000 K, with a luminance of 1.
///
/// Below about 1,900 K the colour is out of gamut, and its negative channels are clipped.
pub fn blackbody(kelvin: f32) -> Result<Vec3> {
    ranges::require((500.0..=100_000.0).contains(&kelvin), "temperature", "from 500 to 100,000 K", &kelvin)?;
    let xyz = blackbody_xyz(kelvin.into());
    let color = xyz_to_rec709(xyz / xyz.y).as_vec3().max(Vec3::ZERO);
    Ok(color / luminance(color))
}

fn blackbody_xyz(kelvin: f64) -> DVec3 {
    VISIBLE.step_by(5).map(f64::from).map(|nanometres| observer(nanometres) * planck(nanometres, kelvin)).sum()
}

/// Spectral radiance, but for a constant factor.
pub(crate) fn planck(nanometres: f64, kelvin: f64) -> f64 {
    /// hc / k, in nanometre kelvins.
    const SECOND_RADIATION_CONSTANT: f64 = 1.438_777e7;
    libm::pow(nanometres, -5.0) / libm::expm1(SECOND_RADIATION_CONSTANT / (nanometres * kelvin))
}

/// The CIE 1931 colour matching functions, as sums of Gaussians with a width for each side.
///
/// The form is that of Wyman, Sloan and Shirley (2013). Their fit dies out too soon in the far red, where embers
/// shine, so this one has a wide lobe more in X and Y. It is fitted to the CIE's table and to the Planckian locus.
pub(crate) fn observer(nanometres: f64) -> DVec3 {
    let lobe = |center: f64, below: f64, above: f64| {
        let width = if nanometres < center { below } else { above };
        let distance = (nanometres - center) / width;
        libm::exp(-0.5 * distance * distance)
    };
    let x_red = 1.0103 * lobe(599.56, 35.221, 31.021) + 0.057495 * lobe(563.99, 66.433, 59.176);
    let x_blue = 0.35117 * lobe(441.1, 15.138, 27.521) - 0.093576 * lobe(505.32, 24.064, 16.498);
    let y_green = 0.82465 * lobe(569.07, 46.883, 40.131) + 0.2857 * lobe(530.94, 16.429, 30.331);
    let y_tail = 0.00083407 * lobe(403.2, 0.057764, 132.19);
    let z = 1.2096 * lobe(436.88, 11.775, 36.179) + 0.68754 * lobe(458.94, 25.937, 13.815);
    DVec3::new(x_red + x_blue, y_green + y_tail, z)
}

pub(crate) fn xyz_to_rec709(xyz: DVec3) -> DVec3 {
    DVec3::new(
        xyz.dot(DVec3::new(3.240_970, -1.537_383, -0.498_611)),
        xyz.dot(DVec3::new(-0.969_244, 1.875_968, 0.041_555)),
        xyz.dot(DVec3::new(0.055_630, -0.203_977, 1.056_972)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{DVec2, dvec2};

    fn chromaticity(kelvin: f64) -> DVec2 {
        let xyz = blackbody_xyz(kelvin);
        xyz.truncate() / xyz.element_sum()
    }

    #[test]
    fn illuminant_a_has_its_colour() {
        assert!(chromaticity(2855.5).abs_diff_eq(dvec2(0.44757, 0.40745), 4e-4));
        assert!(blackbody(2855.5).unwrap().abs_diff_eq(Vec3::new(1.845, 0.826, 0.233), 0.01));
    }

    #[test]
    fn colours_follow_the_planckian_locus() {
        // Summed over the CIE's table, at each nanometre.
        for (kelvin, expected, tolerance) in [
            (500.0, dvec2(0.72139, 0.27857), 2e-3),
            (800.0, dvec2(0.68133, 0.31793), 2e-3),
            (1000.0, dvec2(0.65275, 0.34446), 1e-3),
            (2000.0, dvec2(0.52668, 0.41330), 4e-4),
            (4000.0, dvec2(0.38044, 0.37675), 4e-4),
            (6500.0, dvec2(0.31353, 0.32363), 4e-4),
            (100_000.0, dvec2(0.24258, 0.23803), 4e-4),
        ] {
            assert!(chromaticity(kelvin).abs_diff_eq(expected, tolerance), "{kelvin}: {}", chromaticity(kelvin));
            let color = blackbody(kelvin as f32).unwrap();
            assert!((luminance(color) - 1.0).abs() < 1e-6 && color.min_element() >= 0.0);
        }
    }

    #[test]
    fn temperatures_out_of_range_are_refused() {
        for kelvin in [499.0, 100_001.0, -3000.0, f32::NAN] {
            assert!(blackbody(kelvin).is_err());
        }
    }
}
