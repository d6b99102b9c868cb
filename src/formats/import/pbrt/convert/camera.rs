//! The `[camera]` table. pbrt's camera looks along its +Z, with +X to the right of the picture and +Y up.

use super::converter::Converter;
use super::film::Frame;
use crate::Result;
use crate::formats::import::builder::Setting;
use crate::formats::import::pbrt::declaration::{AnimatedTransform, Declaration};
use crate::formats::import::value::{Table, Value, table};
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

/// pbrt's panorama has its -X in the middle, and its -Z to the right of that.
const PANORAMA_AXES: DMat3 = DMat3::from_cols(DVec3::NEG_Z, DVec3::Y, DVec3::NEG_X);
/// The steps in which a camera's turn is followed, since ours moves the point that it looks at in a straight line.
const TURN_STEPS: u32 = 8;

/// What a camera sees and how it focuses, in its own space.
pub struct Optics {
    /// The corners of the film: at a depth of 1, unless the camera is orthographic.
    pub top_left: DVec2,
    pub bottom_right: DVec2,
    pub lens_radius: f64,
    pub focus: f64,
    /// A factor on the light that reaches the film.
    pub gain: f64,
}

impl Converter<'_, '_> {
    /// Gives the factor by which its lens dims the picture.
    pub(super) fn set_camera(&mut self, frame: &Frame) -> Result<f64> {
        let camera = &self.scene.camera;
        let mut gain = 1.0;
        let (mut table, axes) = match camera.kind.as_str() {
            "spherical" | "environment" => (self.panorama(camera, frame), PANORAMA_AXES),
            kind => {
                let optics =
                    if kind == "realistic" { self.lens_system(camera, frame)? } else { self.optics(camera, frame)? };
                gain = optics.gain;
                // A window may run backwards.
                let signs = ((optics.bottom_right - optics.top_left) * DVec2::new(1.0, -1.0)).signum();
                (self.projection(camera, frame, &optics, signs)?, DMat3::from_diagonal(signs.extend(1.0)))
            }
        };
        let turned = |matrix: DAffine3| matrix * DAffine3::from_mat3(axes);
        let transform = AnimatedTransform { start: turned(camera.transform.start), end: turned(camera.transform.end) };
        table.set("from", transform.start.translation);
        table.set("direction", transform.start.z_axis.normalize());
        table.set("up", transform.start.y_axis.normalize());
        if transform.start.matrix3.determinant() > 0.0 {
            table.set("mirror", true);
        }
        if let Some(times) = self.times_of(&transform) {
            table.set("keys", keys(&transform, times));
        }
        self.builder.set(Setting::Camera, table, camera.source);
        Ok(gain)
    }

    fn panorama(&mut self, camera: &Declaration, frame: &Frame) -> Table {
        camera.parameters.ignore(&["lensradius", "focaldistance", "frameaspectratio", "screenwindow"]);
        if camera.kind == "spherical" && camera.parameters.text("mapping") != Some("equirectangular") {
            self.warn(camera.source, "an equal-area panorama is replaced by an equirectangular one");
        }
        if frame.end - frame.start != frame.size {
            self.warn(camera.source, "a panorama is not cropped, but squeezed into the smaller picture");
        }
        table! { "type" => "panoramic" }
    }

    pub(super) fn optics(&mut self, camera: &Declaration, frame: &Frame) -> Result<Optics> {
        let given = &camera.parameters;
        let aspect = given.number_or("frameaspectratio", frame.size.x / frame.size.y);
        let half = if aspect > 1.0 { DVec2::new(aspect, 1.0) } else { DVec2::new(1.0, 1.0 / aspect) };
        let [left, right, bottom, top] = match *given.numbers("screenwindow") {
            [] => [-half.x, half.x, -half.y, half.y],
            [left, right, bottom, top] => [left, right, bottom, top],
            _ => return self.malformed(camera.source, "`screenwindow` needs 4 numbers"),
        };
        let mut scale = 1.0;
        if camera.kind != "orthographic" {
            let half_fov = given.number_or("halffov", given.number_or("fov", 90.0) / 2.0);
            if half_fov == 0.0 || half_fov.abs() >= 90.0 {
                return self.malformed(camera.source, "`fov` must be between 0 and 180");
            }
            scale = libm::tan(half_fov.to_radians());
        }
        let optics = Optics {
            top_left: DVec2::new(left, top) * scale,
            bottom_right: DVec2::new(right, bottom) * scale,
            lens_radius: given.number_or("lensradius", 0.0),
            focus: given.number_or("focaldistance", 1e6),
            gain: 1.0,
        };
        if !matches!(camera.kind.as_str(), "" | "perspective" | "orthographic") {
            camera.report_unsupported("camera", "it is taken as `perspective`", &mut self.builder.sources);
        }
        Ok(optics)
    }

    /// The keys for the part of the film that is rendered. `signs` turn the camera's axes into those of the picture.
    fn projection(&mut self, camera: &Declaration, frame: &Frame, optics: &Optics, signs: DVec2) -> Result<Table> {
        let DMat3 { x_axis, y_axis, z_axis } = camera.transform.start.matrix3;
        let lengths = DVec3::new(x_axis.length(), y_axis.length(), z_axis.length());
        let is_orthographic = camera.kind == "orthographic";
        let scale = signs * lengths.xy() / if is_orthographic { 1.0 } else { lengths.z };
        let place =
            |pixel: DVec2| (optics.top_left + (optics.bottom_right - optics.top_left) * pixel / frame.size) * scale;
        let extent = (place(frame.end) - place(frame.start)).abs();
        let middle = place(frame.start.midpoint(frame.end));
        if !extent.is_finite() || extent.min_element() <= 0.0 {
            return self.malformed(camera.source, "the camera's window has no area");
        }
        let pitch = extent / (frame.end - frame.start);
        if (pitch.x / pitch.y - 1.0).abs() > 0.01 {
            self.warn(camera.source, "pixels that are not square are made so, which changes the width of the view");
        }
        let mut table = if is_orthographic {
            table! { "type" => "orthographic", "height" => extent.y }
        } else {
            table! { "fov" => 2.0 * libm::atan(extent.y / 2.0).to_degrees() }
        };
        if middle.length() > 1e-9 * extent.y {
            table.set("shift", middle / extent.y);
        }
        if optics.lens_radius > 0.0 && optics.focus > 0.0 {
            table.set("aperture", optics.lens_radius * lengths.y);
            table.set("focus", optics.focus * lengths.z);
        }
        Ok(table)
    }
}

fn set_pose(table: &mut Table, to_world: DAffine3) {
    table.set("from", to_world.translation);
    table.set("at", to_world.translation + to_world.z_axis.normalize());
    table.set("up", to_world.y_axis.normalize());
}

fn keys(transform: &AnimatedTransform, [start, end]: [f64; 2]) -> Vec<Value> {
    let (scale, first_turn, first_place) = transform.start.to_scale_rotation_translation();
    let (_, last_turn, last_place) = transform.end.to_scale_rotation_translation();
    let key = |step: u32| {
        let share = f64::from(step) / f64::from(TURN_STEPS);
        let turn = first_turn.normalize().lerp(last_turn.normalize(), share);
        let mut key = table! { "time" => start + (end - start) * share };
        set_pose(&mut key, DAffine3::from_scale_rotation_translation(scale, turn, first_place.lerp(last_place, share)));
        key.into()
    };
    (0..=TURN_STEPS).map(key).collect()
}
