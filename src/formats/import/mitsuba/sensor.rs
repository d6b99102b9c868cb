//! The camera. Mitsuba's looks along its +Z, with +Y up and +X to the left.

use super::document::{Class, Data, KeyFrame};
use super::element::number;
use super::importer::Importer;
use super::plugin::Plugin;
use super::settings::Film;
use crate::Result;
use crate::formats::import::builder::Setting;
use crate::formats::import::value::{Table, Value, table};
use crate::scene::is_mirrored;
use glam::{DAffine3, DVec2, DVec3};

/// The film that a focal length refers to, in millimetres.
const FULL_FRAME: DVec2 = DVec2::new(36.0, 24.0);

impl Importer<'_, '_> {
    pub fn set_camera(&mut self, sensor: Plugin, film: &Film) -> Result<()> {
        if let Some(nested) = sensor.child(Class::Sensor) {
            self.replace(sensor, "the first sensor in it takes its place");
            return self.set_camera(nested, film);
        }
        let frames = sensor.key_frames();
        let to_world = frames.first().map_or(sensor.transform("to_world")?, |frame| frame.to_world);
        let direction = to_world.z_axis.normalize_or(DVec3::Z);
        let mut table = table! { "from" => to_world.translation, "direction" => direction, "up" => to_world.y_axis };
        if is_mirrored(&to_world.matrix3) {
            table.set("mirror", true);
        }
        if !frames.is_empty() {
            let key = |frame: &KeyFrame| pose(frame.to_world).with("time", frame.time).into();
            table.set("keys", frames.iter().map(key).collect::<Vec<Value>>());
        }
        if sensor.kind() == "spherical" {
            table.set("type", "panoramic");
            if film.crop_size != film.size {
                self.warn(sensor, "a panorama cannot be cropped: all of it is drawn at the crop's size");
            }
        } else {
            self.set_projection(&mut table, sensor, film, to_world)?;
            set_lens(&mut table, sensor, to_world)?;
        }
        self.builder.set(Setting::Camera, table, sensor.source());
        Ok(())
    }

    fn set_projection(&mut self, table: &mut Table, sensor: Plugin, film: &Film, to_world: DAffine3) -> Result<()> {
        let [size, crop_offset, crop_size] =
            [film.size, film.crop_offset, film.crop_size].map(|pixels| pixels.as_dvec2());
        let kind = sensor.kind();
        if !matches!(kind, "perspective" | "thinlens" | "orthographic" | "telecentric") {
            self.replace(sensor, "a perspective one takes its place");
        }
        let [width, height] = [to_world.x_axis.length(), to_world.y_axis.length()];
        if (width - height).abs() > 1e-3 * height {
            self.warn(sensor, "pixels are always square: the sensor's scale along Y is used for X too");
        }
        if matches!(kind, "orthographic" | "telecentric") {
            // The film spans -1 to 1 along X.
            table.set("type", "orthographic");
            table.set("height", 2.0 * height * crop_size.y / size.x);
        } else {
            let half_height = 0.5 * crop_size.y / focal_length_in_pixels(sensor, size)?;
            table.set("fov", 2.0 * libm::atan(half_height).to_degrees());
        }
        let principal_point = DVec2::new(
            sensor.number("principal_point_offset_x", 0.0)?,
            sensor.number("principal_point_offset_y", 0.0)?,
        );
        let off_axis = crop_offset + 0.5 * (crop_size - size) + principal_point * size;
        if off_axis != DVec2::ZERO {
            table.set("shift", DVec2::new(off_axis.x, -off_axis.y) / crop_size.y);
        }
        Ok(())
    }
}

fn pose(to_world: DAffine3) -> Table {
    let from = to_world.translation;
    table! { "from" => from, "at" => from + to_world.z_axis.normalize_or(DVec3::Z), "up" => to_world.y_axis }
}

fn set_lens(table: &mut Table, sensor: Plugin, to_world: DAffine3) -> Result<()> {
    let depth_scale = to_world.z_axis.length();
    let far = sensor.number("far_clip", 1e4)?;
    table.set("near", sensor.number("near_clip", 1e-2)? * depth_scale);
    table.set("far", far * depth_scale);
    let focus = sensor.number("focus_distance", far)?;
    if matches!(sensor.kind(), "thinlens" | "telecentric") {
        table.set("aperture", sensor.number("aperture_radius", 0.0)?);
        table.set("focus", focus * depth_scale);
    }
    Ok(())
}

fn focal_length_in_pixels(sensor: Plugin, size: DVec2) -> Result<f64> {
    let axis = sensor.choice("fov_axis", &["x", "y", "diagonal", "smaller", "larger"])?;
    let Some(fov) = sensor.optional_number("fov")? else {
        return Ok(size.length() * focal_length(sensor)? / FULL_FRAME.length());
    };
    if fov <= 0.0 || fov >= 180.0 {
        return Err(sensor.lacks("a `fov` between 0 and 180"));
    }
    let extent = match axis {
        "x" => size.x,
        "y" => size.y,
        "smaller" => size.min_element(),
        "larger" => size.max_element(),
        _ => size.length(),
    };
    Ok(0.5 * extent / libm::tan(0.5 * fov.to_radians()))
}

/// In millimetres.
fn focal_length(sensor: Plugin) -> Result<f64> {
    let Some(property) = sensor.property("focal_length") else { return Ok(50.0) };
    let length = match &property.data {
        Data::Text(text) => number(text.trim_end_matches("mm")).ok(),
        Data::Number(length) => Some(*length),
        _ => None,
    };
    length.filter(|&length| length > 0.0).ok_or_else(|| sensor.mismatch(property, "a length such as `50mm`"))
}
