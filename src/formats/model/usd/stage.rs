//! Opens a stage, and reads what it shows.

use super::assets::with_paths;
use super::prims::{Contents, PrimWalker};
use super::stage_thread::AssetResolver;
use super::values::{Numbers, Reader, damaged};
use crate::scene::{Scene, turn};
use crate::{Error, Result};
use glam::{DAffine3, DMat3, DVec3};
use openusd::pcp::CompositionDiagnostic;
use openusd::usd::{Stage, TimeCode};

/// What a stage's unit is if it does not say.
const CENTIMETRE: f64 = 0.01;

/// Returns the stage's contents and warnings.
pub fn read(resolver: AssetResolver, root_layer: &str) -> Result<(Contents, Vec<Error>)> {
    let stage = Stage::builder().resolver(resolver).open(root_layer).map_err(|error| located(&error.to_string()))?;
    let time = if stage.has_authored_time_code_range() { stage.start_time_code().into() } else { TimeCode::EARLIEST };
    let reader = Reader::new(stage, time);
    let mut contents = PrimWalker::read_stage(&reader)?;
    contents.scene[Scene::ROOT].transform = to_metres_with_y_up(&reader.stage)?;

    for diagnostic in reader.stage.composition_errors() {
        match diagnostic {
            CompositionDiagnostic::MalformedLayer { reason, .. }
            | CompositionDiagnostic::MalformedSublayer { reason, .. } => return Err(located(&reason)),
            // The resolver has said why.
            CompositionDiagnostic::UnresolvedLayer { .. } | CompositionDiagnostic::UnresolvedSublayer { .. } => {}
            other => reader.warn(Error::malformed(with_paths(&other.to_string()))),
        }
    }
    Ok((contents, reader.into_warnings()))
}

fn to_metres_with_y_up(stage: &Stage) -> Result<DAffine3> {
    let unit = stage.stage_metadata("metersPerUnit").map_err(damaged)?.as_ref().and_then(Numbers::new);
    let unit = unit.and_then(|unit| unit.values.first().copied()).filter(|&unit| unit > 0.0).unwrap_or(CENTIMETRE);
    let is_z_up = stage.stage_metadata("upAxis").map_err(damaged)?.is_some_and(|axis| axis.as_str() == Some("Z"));
    let rotation = if is_z_up { turn(DVec3::X, -90.0) } else { DMat3::IDENTITY };
    Ok(DAffine3::from_mat3(rotation * unit))
}

/// Makes an error of why a layer could not be parsed. For text, that is a cause and then ` --> ID:LINE:COLUMN`.
fn located(reason: &str) -> Error {
    let text_error = || {
        let (cause, rest) = reason.split_once("\n --> ")?;
        let (place, _column) = rest.lines().next()?.rsplit_once(':')?;
        let (id, line) = place.rsplit_once(':')?;
        let cause = cause.split_once("error: ").map_or(cause, |(_, cause)| cause);
        Some(Error::malformed(cause).in_file(with_paths(id)).at_line(line.parse().ok()?))
    };
    text_error().unwrap_or_else(|| damaged(reason))
}
