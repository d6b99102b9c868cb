//! The `[render]` table: the film, the pixel filter, the sampler and the integrator.

use super::converter::Converter;
use crate::formats::image_file::primaries::ColorSpace;
use crate::formats::import::builder::Setting;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::parameters::quoted;
use crate::formats::import::value::{Table, table};
use crate::{Result, limits};
use glam::{DMat3, DVec2};

/// What changes only the file that pbrt writes.
const OUTPUT_PARAMETERS: &[&str] =
    &["filename", "savefp16", "diagonal", "coordinatesystem", "nbuckets", "lambdamin", "lambdamax"];

/// What changes only how an integrator converges.
const SAMPLING_PARAMETERS: &[&str] = &[
    "bootstrapsamples",
    "chains",
    "imagewritefrequency",
    "iterations",
    "largestepprobability",
    "lightsampler",
    "lightsamplestrategy",
    "mutationsperpixel",
    "numiterations",
    "photonsperiteration",
    "radius",
    "rrthreshold",
    "samplebsdf",
    "samplelights",
    "seed",
    "sigma",
    "strategy",
];

/// The film, and the part of it that is rendered, in pixels from its top left corner.
pub struct Frame {
    pub size: DVec2,
    pub start: DVec2,
    pub end: DVec2,
}

impl Converter<'_, '_> {
    /// Comes after all that may move.
    pub(super) fn set_view(&mut self) -> Result<()> {
        let scene = self.scene;
        let frame = self.frame()?;
        let lens_gain = self.set_camera(&frame)?;
        let mut table = table! {
            "size" => frame.end - frame.start,
            "samples" => self.samples(),
            "bounces" => self.bounces(),
            "filter" => self.filter(),
            "tone" => "clip",
            "flat_shadows" => true,
        };
        let shutter = ["shutteropen", "shutterclose"].map(|name| scene.camera.parameters.number(name));
        let [open, close] = [shutter[0].unwrap_or(0.0), shutter[1].unwrap_or(1.0)];
        let duration = (close - open).abs();
        if self.has_motion {
            table.set("time", open.midpoint(close));
            table.set("shutter", duration);
        }
        self.set_exposure(&mut table, if self.is_v3() { lens_gain } else { lens_gain * duration });

        if !matches!(scene.film.kind.as_str(), "" | "rgb" | "image") {
            self.warn(scene.film.source, format!("the film {} gives only its colours", quoted(&scene.film.kind)));
        }
        scene.film.parameters.ignore(OUTPUT_PARAMETERS);
        scene.film.report_unused("film", &mut self.builder.sources);
        scene.camera.report_unused("camera", &mut self.builder.sources);
        self.builder.set(Setting::Render, table, scene.film.source);
        Ok(())
    }

    fn frame(&self) -> Result<Frame> {
        let film = &self.scene.film;
        let given = &film.parameters;
        let size = DVec2::new(given.number_or("xresolution", 1280.0), given.number_or("yresolution", 720.0)).floor();
        let corners = |numbers: &[f64]| match *numbers {
            [] => Ok(None),
            [left, right, top, bottom] => Ok(Some([DVec2::new(left, top), DVec2::new(right, bottom)])),
            _ => self.malformed(film.source, "`cropwindow` and `pixelbounds` need 4 numbers"),
        };
        // In single precision, so that the edges fall on pbrt's pixels.
        let in_pixels = |corner: DVec2| (corner.as_vec2() * size.as_vec2()).ceil().as_dvec2();
        let crop = corners(given.numbers("cropwindow"))?.map(|window| window.map(in_pixels));
        let bounds = corners(given.numbers("pixelbounds"))?;
        let [one, other] = crop.or(bounds).unwrap_or([DVec2::ZERO, size]).map(DVec2::floor);
        let frame = Frame { size, start: one.min(other).max(DVec2::ZERO), end: one.max(other).min(size) };
        if !frame.start.cmplt(frame.end).all() {
            return self.malformed(film.source, "the film has no pixels");
        }
        Ok(frame)
    }

    fn samples(&self) -> u32 {
        let given = &self.scene.sampler.parameters;
        let strata = given.number_or("xsamples", 4.0) * given.number_or("ysamples", 4.0);
        let samples = given.number_or("pixelsamples", strata);
        // These integrators have counts of their own.
        let integrator = &self.scene.integrator;
        let samples = match integrator.kind.as_str() {
            "mlt" => integrator.parameters.number_or("mutationsperpixel", 100.0),
            "sppm" if self.is_v3() => {
                integrator.parameters.number_or(integrator.parameters.name_or("iterations", "numiterations"), 64.0)
            }
            _ => samples,
        };
        samples.clamp(1.0, limits::SAMPLES.most as f64) as u32
    }

    fn bounces(&mut self) -> u32 {
        let integrator = &self.scene.integrator;
        let given = &integrator.parameters;
        let depth = given.number_or("maxdepth", 5.0);
        let finds_all_light = matches!(
            integrator.kind.as_str(),
            "" | "path"
                | "volpath"
                | "simplepath"
                | "simplevolpath"
                | "randomwalk"
                | "lightpath"
                | "bdpt"
                | "mlt"
                | "sppm"
        );
        if !finds_all_light {
            integrator.report_unsupported("integrator", "all light is traced", &mut self.builder.sources);
        }
        if !given.bool_or("regularize", false) {
            given.ignore(&["regularize"]);
        } else {
            self.warn(integrator.source, "`regularize` is ignored, so caustics stay sharp");
        }
        given.ignore(SAMPLING_PARAMETERS);
        integrator.report_unused("integrator", &mut self.builder.sources);
        depth.clamp(0.0, limits::BOUNCES.most as f64) as u32
    }

    fn filter(&mut self) -> &'static str {
        let filter = &self.scene.filter;
        let given = &filter.parameters;
        let radii = |default: f64| {
            [["xwidth", "xradius"], ["ywidth", "yradius"]]
                .map(|[old, new]| given.number_or(given.name_or(old, new), default))
        };
        let (nearest, is_same) = match filter.kind.as_str() {
            "" if self.is_v3() => ("box", true),
            "box" => ("box", radii(0.5) == [0.5; 2]),
            "triangle" if radii(2.0).iter().all(|&radius| radius < 1.2) => ("tent", radii(2.0) == [1.0; 2]),
            // pbrt-v3's default `alpha` of 2 is a sigma of a half too.
            "" | "gaussian" => {
                let has_same_sigma = given.number_or("sigma", 0.5) == 0.5 && given.number_or("alpha", 2.0) == 2.0;
                ("gaussian", radii(1.5).iter().all(|&radius| radius >= 1.5) && has_same_sigma)
            }
            "mitchell" | "sinc" => ("tent", false),
            _ => ("gaussian", false),
        };
        if is_same {
            filter.report_unused("filter", &mut self.builder.sources);
        } else {
            self.warn(
                filter.source,
                format!("this {} pixel filter is replaced by our `{nearest}`", quoted(&filter.kind)),
            );
        }
        nearest
    }

    /// `gain` is what the lens and the shutter let in.
    fn set_exposure(&mut self, table: &mut Table, gain: f64) {
        let film = &self.scene.film;
        let given = &film.parameters;
        if let Some(sensor) = given.text("sensor").filter(|&sensor| sensor != "cie1931") {
            self.warn(film.source, format!("the sensor {} is replaced by the standard observer", quoted(sensor)));
        }
        let mut gain = gain * given.number_or("iso", 100.0) / 100.0 * given.number_or("scale", 1.0);
        if gain <= 0.0 {
            self.warn(film.source, "a film that would get no light is exposed as usual");
            gain = 1.0;
        }
        if gain != 1.0 {
            table.set("exposure", libm::log2(gain).clamp(-60.0, 60.0));
        }
        // pbrt-v4 limits a sample after it is exposed, and pbrt-v3 before.
        let most = given.number("maxcomponentvalue").map(|most| most / gain).or(given.number("maxsampleluminance"));
        if let Some(most) = most.filter(|most| (1e-20..1e20).contains(most)) {
            table.set("clamp", most);
        }
    }
}

/// The matrix that makes daylight of the film's `whitebalance` grey.
pub fn white_balance(film: &Declaration) -> DMat3 {
    let Some(kelvin) = film.parameters.number("whitebalance").filter(|&kelvin| kelvin > 0.0) else {
        return DMat3::IDENTITY;
    };
    ColorSpace::REC_709.to_rec_709(daylight(kelvin)).as_dmat3()
}

/// The chromaticity of CIE daylight, or below its range that of a black body (Kang and others, 2002).
fn daylight(kelvin: f64) -> DVec2 {
    let t = 1e3 / kelvin.clamp(1667.0, 25_000.0);
    if kelvin < 4000.0 {
        let x = 0.179910 + t * (0.8776956 + t * (-0.2343589 - t * 0.2661239));
        return DVec2::new(x, -0.16748867 + x * (2.09137015 + x * (-1.37418593 - x * 0.9549476)));
    }
    let x = if kelvin <= 7000.0 {
        0.244063 + t * (0.09911 + t * (2.9678 - t * 4.607))
    } else {
        0.23704 + t * (0.24748 + t * (1.9018 - t * 2.0064))
    };
    DVec2::new(x, -0.275 + x * (2.87 - 3.0 * x))
}
