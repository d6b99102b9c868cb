//! The integrator, the film and the sampler, which make our `[render]` table.

use super::document::Class;
use super::importer::Importer;
use super::plugin::Plugin;
use crate::Result;
use crate::formats::import::builder::Setting;
use crate::formats::import::value::{Table, table};
use glam::UVec2;

const DEFAULT_SIZE: UVec2 = UVec2::new(768, 576);
const DEFAULT_SAMPLES: u32 = 4;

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
