//! How a render stands to its reference.

use crate::formats::reference::Reference;
use crate::picture::ToneCurve;
use crate::picture::change::{self, Analysis};
use glam::{UVec2, Vec4};
use std::fmt;

pub(super) enum Judgement {
    Identical,
    /// Some bytes differ, and the statistics have been asked.
    Analysed(Analysis),
    Resized {
        old: UVec2,
        new: UVec2,
    },
    OtherCurve {
        old: ToneCurve,
        new: ToneCurve,
    },
    NoReference,
    UnreadableReference,
}

impl Judgement {
    /// The two must have the same number of samples.
    pub fn of(reference: &Reference, result: &Reference, false_alarm_rate: f64) -> Self {
        let before = &reference.estimate.picture;
        let after = &result.estimate.picture;
        let bytes = bytemuck::cast_slice::<Vec4, u8>;
        // Release 0.1 stored its default, `neutral`, for scenes that name no curve.
        let is_new_default = reference.curve == ToneCurve::Neutral && result.curve == ToneCurve::default();
        if before.size != after.size {
            Self::Resized { old: before.size, new: after.size }
        } else if reference.curve != result.curve && !is_new_default {
            Self::OtherCurve { old: reference.curve, new: result.curve }
        } else if before.has_alpha == after.has_alpha && bytes(&before.pixels) == bytes(&after.pixels) {
            Self::Identical
        } else {
            Self::Analysed(change::analyse(&reference.estimate, &result.estimate, false_alarm_rate))
        }
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        if let Self::Analysed(analysis) = self { Some(analysis) } else { None }
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Identical => f.write_str("identical"),
            Self::Analysed(Analysis { change: None, .. }) => f.write_str("only the noise differs"),
            Self::Analysed(Analysis { change: Some(change), .. }) => change.fmt(f),
            Self::Resized { old, new } => write!(f, "the size changed from {}x{} to {}x{}", old.x, old.y, new.x, new.y),
            Self::OtherCurve { old, new } => write!(f, "the tone curve changed from {old:?} to {new:?}"),
            Self::NoReference => f.write_str("there was no reference"),
            Self::UnreadableReference => f.write_str("the old reference could not be read"),
        }
    }
}
