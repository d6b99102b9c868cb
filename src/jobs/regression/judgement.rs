//! How a render stands to its reference.

use crate::formats::reference::Reference;
use crate::picture::change::{self, Analysis, Change, Region};
use crate::picture::{Picture, ToneCurve};
use glam::{UVec2, Vec4};
use std::fmt;

pub(super) enum Judgement {
    Identical,
    /// The noise is another, so only the statistics can tell.
    Analysed(Analysis),
    /// The noise is the same, so whatever differs is a change.
    Changed {
        pixels: Difference,
        analysis: Analysis,
    },
    Resized {
        old: UVec2,
        new: UVec2,
    },
    OtherCurve {
        old: ToneCurve,
        new: ToneCurve,
    },
    AlphaAddedOrRemoved,
    NoReference,
    UnreadableReference,
}

/// The pixels whose bytes differ.
#[derive(Clone, Copy)]
pub(super) struct Difference {
    pub count: usize,
    pub extent: Region,
}

impl Difference {
    /// Of two pictures of one size.
    pub fn between(before: &Picture, after: &Picture) -> Option<Self> {
        let bits = |pixel: &Vec4| pixel.to_array().map(f32::to_bits);
        let mut found: Option<Self> = None;
        for (index, (old, new)) in (0..).zip(before.pixels.iter().zip(&after.pixels)) {
            if bits(old) != bits(new) {
                let corner = UVec2::new(index % before.size.x, index / before.size.x);
                let pixel = Region { corner, size: UVec2::ONE };
                let difference = found.get_or_insert(Self { count: 0, extent: pixel });
                difference.count += 1;
                difference.extent = difference.extent.union(pixel);
            }
        }
        found
    }
}

impl Judgement {
    /// The two must have the same number of samples.
    pub fn of(reference: &Reference, result: &Reference, false_alarm_rate: f64) -> Self {
        let before = &reference.estimate.picture;
        let after = &result.estimate.picture;
        // Release 0.1 stored its default, `neutral`, for scenes that name no curve.
        let is_new_default = reference.sampling.is_none()
            && reference.curve == ToneCurve::Neutral
            && result.curve == ToneCurve::default();
        if before.size != after.size {
            return Self::Resized { old: before.size, new: after.size };
        }
        if reference.curve != result.curve && !is_new_default {
            return Self::OtherCurve { old: reference.curve, new: result.curve };
        }
        let analysis = || change::analyse(&reference.estimate, &result.estimate, false_alarm_rate);
        let has_same_noise = reference.sampling == result.sampling;
        match Difference::between(before, after) {
            None if before.has_alpha == after.has_alpha => Self::Identical,
            None if has_same_noise => Self::AlphaAddedOrRemoved,
            Some(pixels) if has_same_noise => Self::Changed { pixels, analysis: analysis() },
            _ => Self::Analysed(analysis()),
        }
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        match self {
            Self::Analysed(analysis) | Self::Changed { analysis, .. } => Some(analysis),
            _ => None,
        }
    }

    /// What to outline in the pictures.
    pub fn change(&self) -> Option<Change> {
        match *self {
            Self::Changed { pixels: Difference { extent, .. }, analysis: Analysis { change: None, .. } } => {
                Some(Change { block: extent, channel: "brightness", means: None, extent })
            }
            _ => self.analysis()?.change,
        }
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Identical => f.write_str("identical"),
            Self::Analysed(Analysis { change: None, .. }) => f.write_str("only the noise differs"),
            Self::Analysed(Analysis { change: Some(change), .. }) => change.fmt(f),
            Self::Changed { analysis: Analysis { change: Some(change), .. }, .. } => {
                write!(f, "{change}, by more than the noise")
            }
            Self::Changed { pixels: Difference { count, extent }, .. } => {
                write!(f, "{count} of the {extent} changed, by less than the noise")
            }
            Self::AlphaAddedOrRemoved => f.write_str("the picture has gained or lost its alpha channel"),
            Self::Resized { old, new } => write!(f, "the size changed from {}x{} to {}x{}", old.x, old.y, new.x, new.y),
            Self::OtherCurve { old, new } => write!(f, "the tone curve changed from {old:?} to {new:?}"),
            Self::NoReference => f.write_str("there was no reference"),
            Self::UnreadableReference => f.write_str("the old reference could not be read"),
        }
    }
}
