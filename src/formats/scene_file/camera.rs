//! The `[camera]` table.

use super::context::ParseContext;
use super::diagnostic::Location;
use super::form::{Definitions, Form, Located, Raw, any_of};
use super::key_frames::{CameraKeyTable, check_times};
use super::table::{Keys, table};
use super::values::{Angle, Choice, NonNegative, Number, Positive};
use crate::limits;
use crate::scene::{Camera, CameraKey, Framing, Projection, Scene, Survey, View, with_target};
use glam::DVec3;
use serde_json::{Value as Json, json};

#[derive(Clone, Copy, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CameraType {
    /// Rays fan out from the camera
    Perspective,
    /// Rays are parallel
    Orthographic,
    /// All around, as an equirectangular image
    Panoramic,
}

table! {
    /// Where the scene is seen from. Without `from`, the camera is placed so as to frame the whole scene.
    CameraTable checked by check {
        /// Default: "perspective".
        r#type: Choice<CameraType>,
        /// The camera's position.
        from: DVec3,
        /// A point that it looks at. Default: the middle of the scene, and for a panorama one towards +Z.
        at: DVec3,
        /// Instead of `at`, with `from`: the way that it looks. `at` is then as far ahead as what it sees.
        direction: DVec3,
        /// The direction that is up in the picture. Default: [0, 1, 0].
        up: DVec3,
        /// Instead of `from`, the side to frame the scene from: a name, or [azimuth, elevation].
        view: View,
        /// The vertical field of view. Default: 40.
        fov: Angle,
        /// The height of an orthographic view, in scene units. Default: what a `fov` of 40 shows at `at`.
        height: Positive,
        /// The radius of the lens, in scene units; above 0 it blurs what is out of focus. Default: 0.
        aperture: NonNegative,
        /// The distance that is sharp. Default: that of `at`.
        focus: Positive,
        /// The camera sees nothing at less than this depth. Default: 0.
        near: NonNegative,
        /// Nor at more than this depth. Default: no limit.
        far: Positive,
        /// How far the picture's middle lies to the right of the axis and above it, in its heights. Default: [0, 0].
        shift: [Number; 2],
        /// Whether left and right are swapped, as for a scene in left-handed space. Default: false.
        mirror: bool,
        /// Key frames, which move the camera over time.
        keys: Vec<Located<CameraKeyTable>>,
    }
}

impl CameraTable {
    fn check(&self, keys: &mut Keys) {
        // An unknown type has been reported, and says nothing of which keys apply.
        if self.r#type.is_some() || !keys.has("type") {
            self.forbid_by_type(keys);
            keys.for_each_table_in("keys", |frame| self.forbid_by_type(frame));
        }
        check_times(self.frames().iter().filter_map(|frame| frame.value.time.as_ref()), keys);
        if keys.has("from") {
            keys.forbid("a camera with `from`", &["view"]);
        }
        if keys.has("direction") {
            keys.require("a camera with a `direction`", &["from"]);
            keys.forbid("a camera with a `direction`", &["at"]);
        }
        if self.direction.is_some_and(|direction| direction.try_normalize().is_none()) {
            keys.report("direction", "the camera's direction has no length");
        }
        if let Some(from) = self.from
            && let Some(at) = self.at
        {
            keys.report_failure("at", Camera::looking(from, at).validate());
        }
        if let Some(fov) = self.fov {
            let camera =
                Camera { projection: Projection::Perspective { fov }, ..Camera::looking(DVec3::Z, DVec3::ZERO) };
            keys.report_failure("fov", camera.validate());
        }
    }

    fn forbid_by_type(&self, keys: &mut Keys) {
        match self.r#type {
            Some(CameraType::Orthographic) => keys.forbid("an orthographic camera; use `height`", &["fov"]),
            Some(CameraType::Panoramic) => {
                keys.forbid("a panoramic camera", &["fov", "height", "aperture", "focus", "shift"])
            }
            _ => keys.forbid("a perspective camera; add `type = \"orthographic\"`", &["height"]),
        }
    }

    fn is_orthographic(&self) -> bool {
        self.r#type == Some(CameraType::Orthographic)
    }

    fn is_panoramic(&self) -> bool {
        self.r#type == Some(CameraType::Panoramic)
    }

    fn frames(&self) -> &[Located<CameraKeyTable>] {
        self.keys.as_deref().unwrap_or_default()
    }

    /// Whether it says where the camera is, and does not leave that to framing.
    pub fn is_placed(&self) -> bool {
        self.from.is_some() || self.frames().iter().any(|frame| frame.value.from.is_some())
    }

    /// Turns a `direction` into an `at`.
    pub fn find_target(&mut self, survey: &Survey) {
        let Some((from, direction)) = self.from.zip(self.direction) else { return };
        // A shorter step could be lost in rounding.
        let ahead = from + direction.normalize() * from.length().max(1.0);
        self.at = Some(ahead);
        let camera = self.camera(&CameraKeyTable::default(), &Camera::looking(from, ahead));
        self.at = Some(with_target(camera, survey.scene().settings.size, survey).at);
    }

    /// The camera that supplies whatever the table leaves out: a model's own, or else one that frames the scene.
    pub fn base(&self, model_camera: Option<Camera>, survey: &Survey) -> Camera {
        // Nothing needs framing if every key says where the camera is.
        let keyed_positions: Option<Vec<DVec3>> = self.frames().iter().map(|frame| frame.value.from).collect();
        if let Some(from) = self.from.or_else(|| keyed_positions?.first().copied()) {
            let bounds = survey.bounds(Scene::ROOT);
            let middle = if bounds.is_empty() { DVec3::ZERO } else { bounds.center() };
            return Camera::looking(from, self.at.unwrap_or(middle));
        }
        if let Some(camera) = model_camera
            && self.view.is_none()
        {
            return camera;
        }
        let defaults = Framing::default();
        let fov = self.fov.unwrap_or(defaults.fov);
        Framing { view: self.view, is_orthographic: self.is_orthographic(), fov, ..defaults }.camera(survey)
    }

    fn projection(&self, base: &Camera, at: DVec3) -> Projection {
        match base.projection {
            _ if self.is_panoramic() => Projection::Panoramic,
            Projection::Panoramic => Projection::Panoramic,
            Projection::Perspective { .. } if self.is_orthographic() => {
                let height_in_view = 2.0 * base.half_height() * base.from.distance(at);
                Projection::Orthographic { height: self.height.unwrap_or(height_in_view) }
            }
            Projection::Perspective { fov } => Projection::Perspective { fov: self.fov.unwrap_or(fov) },
            Projection::Orthographic { height } => Projection::Orthographic { height: self.height.unwrap_or(height) },
        }
    }

    /// A key frame's values over the table's, over those of `base`.
    fn camera(&self, frame: &CameraKeyTable, base: &Camera) -> Camera {
        let from = frame.from.unwrap_or(base.from);
        // Such a panorama is level, and lies as an environment's image does.
        let faces_z = self.is_panoramic() && (self.from.is_some() || frame.from.is_some());
        let own_at = self.at.unwrap_or(if faces_z { from + DVec3::Z } else { base.at });
        let projection = match self.projection(base, own_at) {
            Projection::Perspective { fov } => Projection::Perspective { fov: frame.fov.unwrap_or(fov) },
            Projection::Orthographic { height } => Projection::Orthographic { height: frame.height.unwrap_or(height) },
            Projection::Panoramic => Projection::Panoramic,
        };
        Camera {
            from,
            at: frame.at.unwrap_or(own_at),
            up: frame.up.or(self.up).unwrap_or(base.up),
            projection,
            aperture: if self.is_panoramic() { 0.0 } else { frame.aperture.or(self.aperture).unwrap_or(base.aperture) },
            focus: frame.focus.or(self.focus).or(base.focus),
            near: self.near.unwrap_or(base.near),
            far: self.far.unwrap_or(base.far),
            shift: self.shift.map_or(base.shift, Into::into),
            is_mirrored: self.mirror.unwrap_or(base.is_mirrored),
        }
    }
}

/// Gives a scene the table's camera, or its key frames and the camera that they give at the shutter's time.
pub fn set_up(scene: &mut Scene, table: &Located<CameraTable>, base: Camera, context: &mut ParseContext) -> Option<()> {
    let Located { value: table, location } = table;
    let mut check =
        |camera: Camera, location: Location| context.accept(camera.validate().map_err(|error| location.blame(error)));
    scene.camera = Some(table.camera(&CameraKeyTable::default(), &base));
    for frame in table.frames() {
        let camera = table.camera(&frame.value, &base);
        check(camera, frame.location)?;
        scene.camera_keys.push(CameraKey { time: frame.value.time.as_ref()?.value, camera });
    }
    if !scene.camera_keys.is_empty() {
        scene.pose(scene.shutter.time);
    }
    check(scene.camera?, *location)
}

/// The cameras of `[[cameras]]`.
pub fn list(tables: &mut [Located<CameraTable>], survey: &Survey, context: &mut ParseContext) -> Option<Vec<Camera>> {
    if let Some(excess) = tables.get(limits::FRAMES.most as usize) {
        context.report_error(excess.location, limits::FRAMES.exceeded());
        return None;
    }
    let mut cameras = Vec::new();
    for Located { value: table, location } in tables {
        if table.keys.is_some() {
            context.report(*location, "`keys` does not apply to one of `[[cameras]]`, which stand still");
            continue;
        }
        table.find_target(survey);
        let camera = table.camera(&CameraKeyTable::default(), &table.base(None, survey));
        context.accept(camera.validate().map_err(|error| location.blame(error)));
        cameras.push(camera);
    }
    (!context.has_errors()).then_some(cameras)
}

impl Form for View {
    type Value = Self;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self> {
        let Some(name) = raw.get_ref().as_str() else {
            let [azimuth, elevation] = <[Number; 2]>::read(raw, context)?;
            return Some(Self { azimuth, elevation });
        };
        let view = name.parse().ok();
        if view.is_none() {
            context.unknown(raw.span().into(), "view", name, view_names());
        }
        view
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(json!({ "enum": view_names() }), <[Number; 2]>::schema(definitions))
    }
}

fn view_names() -> Vec<&'static str> {
    View::NAMED.iter().map(|(name, _)| *name).collect()
}
