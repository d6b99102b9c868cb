//! The integrator, the film and the sampler, which make our `[render]` table.

use super::Importer;
use super::document::Class;
use super::plugin::Plugin;
use crate::formats::import::builder::Setting;
use crate::formats::import::sources::Sources;
use crate::formats::import::value::{Table, table};
use crate::{Result, limits};
use glam::UVec2;

/// Stands for no limit. Russian roulette ends nearly all paths long before.
const MANY_BOUNCES: u32 = 1024;
const DEFAULT_SIZE: UVec2 = UVec2::new(768, 576);
const DEFAULT_SAMPLES: u32 = 4;
/// These differ only in how they find light.
const SURFACE_INTEGRATORS: &[&str] = &["path", "prb", "prb_basic", "prb_projective", "ppm", "sppm", "vpl"];
const VOLUME_INTEGRATORS: &[&str] = &[
    "volpath",
    "volpathmis",
    "volpath_simple",
    "prbvolpath",
    "bdpt",
    "ptracer",
    "mlt",
    "pssmlt",
    "erpt",
    "photonmapper",
];

pub struct Integrator {
    bounces: u32,
    pub renders_media: bool,
    pub hides_emitters: bool,
}

impl Integrator {
    pub fn of(scene: Plugin, sources: &mut Sources) -> Result<Self> {
        let Some(mut plugin) = scene.child(Class::Integrator) else {
            let bounces = if scene.is_legacy() { 1 } else { MANY_BOUNCES };
            return Ok(Self { bounces, renders_media: false, hides_emitters: false });
        };
        while let Some(nested) = plugin.child(Class::Integrator) {
            if !matches!(plugin.kind(), "adaptive" | "irrcache") {
                sources.warn(
                    plugin.source(),
                    format!("{plugin} is not supported: only the picture of the first one in it is made"),
                );
            }
            plugin.ignore_rest();
            plugin = nested;
        }
        let kind = plugin.kind();
        let is_direct = matches!(kind, "direct" | "direct_projective");
        let is_for_surfaces = is_direct || SURFACE_INTEGRATORS.contains(&kind);
        if !is_for_surfaces && !VOLUME_INTEGRATORS.contains(&kind) {
            sources.warn(plugin.source(), format!("{plugin} is not supported: paths are traced"));
        }
        for name in ["clamp_direct", "clamp_indirect"] {
            if plugin.number(name, 0.0)? > 0.0 {
                sources.warn(plugin.source(), format!("`{name}` of {plugin} is ignored"));
            }
        }
        // A depth of 1 shows only emitters.
        let bounces = match plugin.number("max_depth", -1.0)? {
            _ if is_direct => 1,
            ..0.0 => MANY_BOUNCES,
            depth => (depth as u32).saturating_sub(1).min(limits::BOUNCES.most as u32),
        };
        let hides_emitters = plugin.flag("hide_emitters", false)?;
        // The rest tune the search for light.
        plugin.ignore_rest();
        Ok(Self { bounces, renders_media: !is_for_surfaces, hides_emitters })
    }
}

/// In pixels, from the top left.
pub struct Film {
    pub size: UVec2,
    pub crop_offset: UVec2,
    pub crop_size: UVec2,
}

impl Film {
    fn of(film: Option<Plugin>) -> Result<Self> {
        let Some(film) = film else {
            return Ok(Self { size: DEFAULT_SIZE, crop_offset: UVec2::ZERO, crop_size: DEFAULT_SIZE });
        };
        let pair = |x: &str, y: &str, default: UVec2| -> Result<UVec2> {
            Ok(UVec2::new(film.count(x, default.x)?, film.count(y, default.y)?))
        };
        let size = pair("width", "height", DEFAULT_SIZE)?;
        let crop_offset = pair("crop_offset_x", "crop_offset_y", UVec2::ZERO)?;
        let crop_size = pair("crop_width", "crop_height", size)?;
        if crop_size.min_element() == 0 || crop_offset.saturating_add(crop_size).cmpgt(size).any() {
            return Err(film.lacks("a size above 0, with any crop inside it"));
        }
        Ok(Self { size, crop_offset, crop_size })
    }
}

impl Importer<'_, '_> {
    pub fn set_render(&mut self, scene: Plugin, sensor: Option<Plugin>, shows_environment: bool) -> Result<Film> {
        let plugin = sensor.and_then(|sensor| sensor.child(Class::Film));
        let film = Film::of(plugin)?;
        let mut table = table! { "size" => film.crop_size.to_array(), "samples" => DEFAULT_SAMPLES, "bounces" => self.integrator.bounces, "tone" => "clip" };
        table.set("flat_shadows", true);
        if !shows_environment {
            table.set("background", "black");
        }
        if let Some(plugin) = plugin {
            self.develop(&mut table, plugin, shows_environment)?;
        }
        if let Some(sensor) = sensor {
            if let Some(sampler) = sensor.child(Class::Sampler) {
                table.set("samples", sampler.count("sample_count", DEFAULT_SAMPLES)?.max(1));
                table.set("seed", sampler.count("seed", 0)?);
                sampler.ignore_rest();
            }
            let open = sensor.number("shutter_open", 0.0)?;
            let close = sensor.number("shutter_close", open)?;
            if open != 0.0 || close != 0.0 {
                table.set("time", open.midpoint(close));
                table.set("shutter", close - open);
            }
        }
        self.builder.set(Setting::Render, table, plugin.unwrap_or(scene).source());
        Ok(film)
    }

    fn develop(&mut self, table: &mut Table, film: Plugin, shows_environment: bool) -> Result<()> {
        film.ignore(&[
            "file_format",
            "component_format",
            "banner",
            "attach_log",
            "channel_names",
            "filename",
            "digits",
            "variable",
        ]);
        film.ignore(&["high_quality_edges", "sample_border", "compensate", "key", "burn"]);
        let gamma = film.number("gamma", -1.0)?;
        let exposure = film.number("exposure", 0.0)?;
        let is_reinhard = film.choice("tonemap_method", &["gamma", "reinhard"])? == "reinhard";
        match film.kind() {
            "hdrfilm" | "tiledhdrfilm" | "mfilm" => {}
            "ldrfilm" => {
                table.set("exposure", exposure);
                if is_reinhard || ![-1.0, 2.2].contains(&gamma) {
                    self.warn(film, format!("the tone curve of {film} is not supported: plain sRGB takes its place"));
                }
            }
            _ => self.replace(film, "an RGB one takes its place"),
        }
        let format = film.text("pixel_format")?.unwrap_or("rgb").to_ascii_lowercase();
        if !matches!(&*format, "rgb" | "rgba") {
            self.warn(film, format!("the pixel format `{format}` is not supported: the picture is RGB"));
        }
        if format == "rgba" && !shows_environment {
            table.set("background", "transparent");
        }
        if let Some(filter) = film.child(Class::Filter) {
            table.set("filter", self.filter(filter)?);
        }
        Ok(())
    }

    fn filter(&mut self, filter: Plugin) -> Result<&'static str> {
        let (name, width, our_width) = match filter.kind() {
            "box" => ("box", "radius", 0.5),
            "tent" => ("tent", "radius", 1.0),
            "gaussian" => ("gaussian", "stddev", 0.5),
            _ => {
                self.replace(filter, "a tent takes its place");
                return Ok("tent");
            }
        };
        if filter.number(width, our_width)? != our_width {
            self.warn(filter, format!("`{width}` of {filter} is always {our_width}"));
        }
        Ok(name)
    }
}
