//! The current transform, and the directives that change it.

use super::tokens::Tokens;
use crate::formats::import::pbrt::declaration::AnimatedTransform;
use crate::{Error, Result};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};

/// The times whose transform a directive changes.
#[derive(Clone, Copy, Default, PartialEq)]
enum ActiveTimes {
    #[default]
    All,
    Start,
    End,
}

#[derive(Clone, Copy, Default)]
pub struct CurrentTransform {
    pub value: AnimatedTransform,
    active: ActiveTimes,
}

impl CurrentTransform {
    /// Reads the rest of a directive. `false` if it is not about the transform.
    pub fn obey(&mut self, directive: &[u8], tokens: &mut Tokens) -> Result<bool> {
        let matrix = match directive {
            b"Translate" => DAffine3::from_translation(tokens.numbers()?.into()),
            b"Scale" => DAffine3::from_scale(tokens.numbers()?.into()),
            b"Rotate" => rotation(tokens.numbers()?),
            b"LookAt" => look_at(tokens.numbers()?)?,
            b"Transform" | b"ConcatTransform" => from_columns(tokens.numbers()?)?,
            b"Identity" => DAffine3::IDENTITY,
            b"ActiveTransform" => {
                self.active = parse_times(tokens)?;
                return Ok(true);
            }
            _ => return Ok(false),
        };
        let replaces = matches!(directive, b"Transform" | b"Identity");
        let changed = |old: DAffine3| if replaces { matrix } else { old * matrix };
        let AnimatedTransform { start, end } = &mut self.value;
        match self.active {
            ActiveTimes::All if start == end => {
                *start = changed(*start);
                *end = *start;
            }
            ActiveTimes::All => [*start, *end] = [changed(*start), changed(*end)],
            ActiveTimes::Start => *start = changed(*start),
            ActiveTimes::End => *end = changed(*end),
        }
        if !start.as_affine3a().is_finite() || !end.as_affine3a().is_finite() {
            return Err(Error::malformed("the transform has grown too large"));
        }
        Ok(true)
    }
}

fn parse_times(tokens: &mut Tokens) -> Result<ActiveTimes> {
    match tokens.word() {
        b"All" => Ok(ActiveTimes::All),
        b"StartTime" => Ok(ActiveTimes::Start),
        b"EndTime" => Ok(ActiveTimes::End),
        _ => Err(Error::malformed("expected `All`, `StartTime` or `EndTime`")),
    }
}

fn rotation([degrees, axis @ ..]: [f64; 4]) -> DAffine3 {
    // Exporters write `Rotate 0 0 0 0`.
    let Some(axis) = DVec3::from(axis).try_normalize() else { return DAffine3::IDENTITY };
    let (sin, cos) = libm::sincos(degrees.to_radians() / 2.0);
    DAffine3::from_quat(DQuat::from_vec4((axis * sin).extend(cos)))
}

/// From the world to a camera that looks along its +Z.
fn look_at(numbers: [f64; 9]) -> Result<DAffine3> {
    let [from, at, up] = [0, 3, 6].map(|first| DVec3::from_slice(&numbers[first..]));
    let forward = (at - from).normalize_or_zero();
    let Some(right) = up.cross(forward).try_normalize() else {
        return Err(Error::malformed(
            "`LookAt` needs two different points, and an up vector that is across their line",
        ));
    };
    Ok(DAffine3::from_mat3_translation(DMat3::from_cols(right, forward.cross(right), forward), from).inverse())
}

fn from_columns(numbers: [f64; 16]) -> Result<DAffine3> {
    /// Exporters that invert a matrix leave this much rounding in its last row.
    const TOLERANCE: f64 = 1e-4;
    let matrix = DMat4::from_cols_array(&numbers) / numbers[15];
    if !matrix.row(3).abs_diff_eq(DVec4::W, TOLERANCE) {
        return Err(Error::unsupported("a matrix must be affine: its 4th, 8th and 12th numbers 0, and its last not"));
    }
    Ok(DAffine3::from_mat4(matrix))
}
