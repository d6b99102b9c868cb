//! From spectra to linear Rec. 709.

use crate::scene::{VISIBLE, observer, planck, xyz_to_rec709};
use crate::{Error, Result};
use glam::DVec3;
use std::sync::LazyLock;

/// A black body of this temperature stands in for daylight, whose spectrum is close to it.
const DAYLIGHT_KELVIN: f64 = 6504.0;

/// The colour that each visible nanometre adds to a light.
static OF_LIGHT: LazyLock<Vec<DVec3>> = LazyLock::new(|| {
    let luminance: f64 = wavelengths().map(|nanometres| observer(nanometres).y).sum();
    wavelengths().map(|nanometres| xyz_to_rec709(observer(nanometres)) / luminance).collect()
});

/// The same for a surface in daylight.
static OF_SURFACE: LazyLock<Vec<DVec3>> = LazyLock::new(|| {
    let lit = || wavelengths().zip(&*OF_LIGHT).map(|(nanometres, color)| color * planck(nanometres, DAYLIGHT_KELVIN));
    let white: DVec3 = lit().sum();
    lit().map(|color| color / white).collect()
});

fn wavelengths() -> impl Iterator<Item = f64> {
    VISIBLE.map(f64::from)
}

fn integrate(colors: &[DVec3], spectrum: &dyn Fn(f64) -> f64) -> DVec3 {
    wavelengths().zip(colors).map(|(nanometres, color)| color * spectrum(nanometres)).sum()
}

/// The colour of a light, from a function of nanometres. A flat 1 has a luminance of 1, and is a little pink.
/// It may be out of gamut.
pub fn light_color(spectrum: &dyn Fn(f64) -> f64) -> DVec3 {
    integrate(&OF_LIGHT, spectrum)
}

/// The colour of a reflectance or a coefficient. A flat 1 is white. It may be out of gamut.
pub fn surface_color(spectrum: &dyn Fn(f64) -> f64) -> DVec3 {
    integrate(&OF_SURFACE, spectrum)
}

/// Values at some wavelengths. It is straight between them, and 0 beyond them.
#[derive(Clone, Debug, PartialEq)]
pub struct SampledSpectrum(Vec<[f64; 2]>);

impl SampledSpectrum {
    /// From nanometres and values by turns.
    pub fn new(numbers: &[f64]) -> Result<Self> {
        let (samples @ [_, ..], []) = numbers.as_chunks::<2>() else {
            return Err(Error::malformed("a spectrum needs pairs of a wavelength and a value"));
        };
        if !numbers.iter().all(|number| number.is_finite()) || !samples.is_sorted_by_key(|sample| sample[0]) {
            return Err(Error::malformed("a spectrum needs finite numbers, with its wavelengths in rising order"));
        }
        Ok(Self(samples.to_vec()))
    }

    /// From the text of a `.spd` file, in which `#` starts a comment. Errors do not quote it.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let mut numbers = Vec::new();
        for (number, line) in (1..).zip(String::from_utf8_lossy(text).lines()) {
            for word in line.split_once('#').map_or(line, |(data, _)| data).split_whitespace() {
                numbers.push(word.parse().map_err(|_| Error::malformed("expected a number").at_line(number))?);
            }
        }
        Self::new(&numbers)
    }

    /// As [`Self::at`], but the first and last values hold beyond the samples.
    pub fn held_at(&self, nanometres: f64) -> f64 {
        self.at(nanometres.clamp(self.0[0][0], self.0[self.0.len() - 1][0]))
    }

    pub fn at(&self, nanometres: f64) -> f64 {
        let next = self.0.partition_point(|sample| sample[0] <= nanometres);
        match (next.checked_sub(1).map(|before| self.0[before]), self.0.get(next)) {
            (Some([start, low]), Some([end, high])) => low + (high - low) * (nanometres - start) / (end - start),
            (Some([last, value]), None) if last == nanometres => value,
            _ => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_spectrum_is_white_on_a_surface_and_pink_as_a_light() {
        assert!(surface_color(&|_| 0.5).abs_diff_eq(DVec3::splat(0.5), 1e-9));
        assert!(light_color(&|_| 1.0).abs_diff_eq(DVec3::new(1.205, 0.948, 0.909), 5e-3));
    }

    #[test]
    fn samples_are_joined_by_straight_lines() {
        let spectrum = SampledSpectrum::parse(b"# nm\n400 1 # blue\n500 3\n").unwrap();
        assert_eq!([399.0, 400.0, 450.0, 500.0, 501.0].map(|at| spectrum.at(at)), [0.0, 1.0, 2.0, 3.0, 0.0]);
        for bad in ["", "400", "500 1 400 1", "400 nan", "secret"] {
            assert!(!SampledSpectrum::parse(bad.as_bytes()).unwrap_err().message().contains("secret"));
        }
    }
}
