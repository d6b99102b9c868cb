//! The `[camera]` table.

use super::context::ParseContext;
use super::diagnostic::Diagnostic;
use super::form::{Definitions, Form, Located, Raw, any_of};
use super::table::{Keys, table};
use super::values::{Angle, Choice, NonNegative, Number, Positive};
use crate::scene::{Camera, Framing, Projection, Scene, Survey, View};
use glam::DVec3;
use serde_json::{Value as Json, json};

#[derive(Clone, Copy, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CameraType {
    /// Rays fan out from the camera
    Perspective,
    /// Rays are parallel
    Orthographic,
}

table! {
    /// Where the scene is seen from. Without `from`, the camera is placed so as to frame the whole scene.
    CameraTable checked by check {
        /// Default: "perspective".
        r#type: Choice<CameraType>,
        /// The camera's position.
        from: DVec3,
        /// A point that it looks at. Default: the middle of the scene.
        at: DVec3,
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
    }
}

impl CameraTable {
    fn check(&self, keys: &mut Keys) {
        match self.r#type {
            Some(CameraType::Orthographic) => keys.forbid("an orthographic camera; use `height`", &["fov"]),
            None if keys.has("type") => {}
            _ => keys.forbid("a perspective camera; add `type = \"orthographic\"`", &["height"]),
        }
        if keys.has("from") {
            keys.forbid("a camera with `from`", &["view"]);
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

    fn is_orthographic(&self) -> bool {
        self.r#type == Some(CameraType::Orthographic)
    }

    /// The camera that supplies whatever the table leaves out.
    fn base(&self, model_camera: Option<Camera>, survey: &Survey) -> Camera {
        if let Some(from) = self.from {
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
            Projection::Perspective { .. } if self.is_orthographic() => {
                let height_in_view = 2.0 * base.half_height() * base.from.distance(at);
                Projection::Orthographic { height: self.height.unwrap_or(height_in_view) }
            }
            Projection::Perspective { fov } => Projection::Perspective { fov: self.fov.unwrap_or(fov) },
            Projection::Orthographic { height } => Projection::Orthographic { height: self.height.unwrap_or(height) },
        }
    }
}

/// The table's keys, over a model's own camera or else one that frames the scene.
pub fn build(
    table: &Located<CameraTable>,
    model_camera: Option<Camera>,
    survey: &Survey,
) -> Result<Camera, Diagnostic> {
    let Located { value: table, location } = table;
    let base = table.base(model_camera, survey);
    let at = table.at.unwrap_or(base.at);
    let camera = Camera {
        from: base.from,
        at,
        up: table.up.unwrap_or(base.up),
        projection: table.projection(&base, at),
        aperture: table.aperture.unwrap_or(base.aperture),
        focus: table.focus.or(base.focus),
        near: table.near.unwrap_or(base.near),
        far: table.far.unwrap_or(base.far),
    };
    camera.validate().map_err(|error| location.blame(error))?;
    Ok(camera)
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
