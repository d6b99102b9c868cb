//! A thin lens in place of the `realistic` camera's system of lenses.

use super::camera::Optics;
use super::converter::Converter;
use super::film::Frame;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::{Error, Result};
use glam::DVec2;
use std::f64::consts::PI;

/// Lenses and films are measured in millimetres, and the scene in metres.
const MILLIMETRE: f64 = 1e-3;

/// In millimetres.
struct ThinLens {
    focal_length: f64,
    pupil_radius: f64,
}

impl Converter<'_, '_> {
    pub(super) fn lens_system(&mut self, camera: &Declaration, frame: &Frame) -> Result<Optics> {
        let given = &camera.parameters;
        let Some(name) = given.text("lensfile") else {
            return self.malformed(camera.source, "a `realistic` camera needs a `lensfile`");
        };
        let sources = &self.builder.sources;
        let path = sources.resolve(name);
        let stop_diameter = given.number_or("aperturediameter", 1.0);
        let read = |text: Vec<u8>| trace_paraxially(&text, stop_diameter).map_err(|error| error.in_file(&path));
        let lens =
            sources.files.read_text(&path).and_then(read).map_err(|error| sources.blame(camera.source, error))?;
        self.warn(camera.source, "the lenses of a `realistic` camera are replaced by a thin one of their focal length");

        let focus = given.number_or("focusdistance", 10.0);
        let film_distance = lens.focal_length / (1.0 - lens.focal_length * MILLIMETRE / focus).clamp(0.5, 1.0);
        let diagonal = self.scene.film.parameters.number_or("diagonal", 35.0);
        let corner = frame.size.normalize() * DVec2::new(0.5, -0.5) * diagonal / film_distance;
        let slope = lens.pupil_radius / film_distance;
        // pbrt-v3 by default keeps the middle of the picture about as bright as through a pinhole.
        let is_normalised = self.is_v3() && given.bool_or("simpleweighting", true);
        Ok(Optics {
            top_left: -corner,
            bottom_right: corner,
            lens_radius: lens.pupil_radius * MILLIMETRE,
            focus,
            gain: if is_normalised { 1.0 } else { PI * slope * slope },
        })
    }
}

/// Each line has a surface's radius, the distance to the next, the index behind it and its diameter. A radius of 0
/// marks the stop. Errors do not quote the text.
fn trace_paraxially(text: &[u8], stop_diameter: f64) -> Result<ThinLens> {
    let text = String::from_utf8_lossy(text);
    let words = text.lines().flat_map(|line| line.split_once('#').map_or(line, |(data, _)| data).split_whitespace());
    let numbers: Vec<f64> = words.map(str::parse).collect::<Result<_, _>>().unwrap_or_default();
    // A ray that comes in parallel to the axis.
    let mut height = 1.0;
    let mut reduced_slope = 0.0;
    let mut index = 1.0;
    let mut pupil_radius = f64::INFINITY;
    for &[radius, thickness, next_index, diameter] in numbers.as_chunks().0 {
        let next_index = if next_index == 0.0 { 1.0 } else { next_index };
        let diameter = if radius == 0.0 { diameter.min(stop_diameter) } else { diameter };
        pupil_radius = pupil_radius.min((diameter / 2.0 / height).abs());
        if radius != 0.0 {
            reduced_slope -= height * (next_index - index) / radius;
        }
        index = next_index;
        height += thickness * reduced_slope / index;
    }
    let focal_length = -1.0 / reduced_slope;
    if !(focal_length.is_finite() && focal_length > 0.0 && pupil_radius.is_finite()) {
        return Err(Error::malformed("expected the surfaces of a lens that focuses light, with 4 numbers for each"));
    }
    Ok(ThinLens { focal_length, pupil_radius })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thin_lens_obeys_the_lensmakers_equation() {
        let lens = trace_paraxially(b"# stop\n0 0 0 20\n50 0 1.5 30\n-50 0 1 30\n", 10.0).unwrap();
        assert!((lens.focal_length - 50.0).abs() < 1e-9);
        assert_eq!(lens.pupil_radius, 5.0);
    }
}
