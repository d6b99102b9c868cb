//! What passes a comparison, and what one has found.

use crate::picture::metrics::{self, Image, Scores};
use serde::Serialize;
use std::path::PathBuf;

/// What to measure, and what passes.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What to measure. A map is made if `diff` asks for one.
    pub metrics: metrics::Options,
    /// The farthest score that passes, by the metric in `metrics.only`. Without both, only equal images pass.
    pub threshold: Option<f64>,
    /// Where to write a false-colour map: a file for two files, and a folder for two folders.
    pub diff: Option<PathBuf>,
}

/// Whether two images count as the same, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The files have the same bytes.
    Identical,
    /// All that was compared is equal, but the files differ: in colour that alpha hides, in alpha that is ignored, in
    /// channels that only one has, or in their encoding or metadata.
    Equivalent,
    /// The score is within the threshold.
    WithinThreshold,
    /// The score is beyond the threshold, or there is none and a pixel differs.
    Different,
    /// The picture passes, but another channel or frame does not.
    PartsDiffer,
    /// A pixel is NaN, or infinite in only one image.
    InvalidPixels,
    /// The widths or heights differ.
    SizesDiffer,
    /// One of two folders lacks the file, or one of two files the frame.
    Missing,
}

impl Verdict {
    /// Whether the images count as the same.
    pub fn passes(self) -> bool {
        matches!(self, Self::Identical | Self::Equivalent | Self::WithinThreshold)
    }

    /// Of two images of one size, with these scores.
    pub(super) fn of_images(reference: &Image, test: &Image, scores: &Scores, options: &Options) -> Self {
        match Self::of(scores, options) {
            Self::Identical if !reference.is_stored_like(test) => Self::Equivalent,
            verdict => verdict,
        }
    }

    /// This verdict on a picture, together with those on the other parts of its file.
    pub(super) fn with(self, parts: &[PartDifference]) -> Self {
        if !self.passes() || parts.is_empty() {
            self
        } else if parts.iter().any(|part| !part.verdict.passes()) {
            Self::PartsDiffer
        } else if parts.iter().any(|part| part.verdict == Self::WithinThreshold) || self == Self::WithinThreshold {
            Self::WithinThreshold
        } else {
            Self::Equivalent
        }
    }

    pub(super) fn of(scores: &Scores, options: &Options) -> Self {
        let is_within = if let Some(metric) = options.metrics.only
            && let Some(threshold) = options.threshold
            && let Some(score) = scores.get(metric)
        {
            metric.is_within(score, threshold)
        } else {
            false
        };
        if scores.differing_pixels == Some(0) {
            Self::Identical
        } else if scores.invalid_pixels != Some(0) {
            Self::InvalidPixels
        } else if is_within {
            Self::WithinThreshold
        } else {
            Self::Different
        }
    }
}

/// How two images differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// Whether they count as the same, and why.
    pub verdict: Verdict,
    /// The width and height of each, or `None` for one that is missing.
    pub sizes: [Option<[u32; 2]>; 2],
    /// Whether they were compared as linear light, because one holds floats.
    pub hdr: bool,
    /// The scores of the picture; there are none if the sizes differ.
    #[serde(flatten)]
    pub scores: Scores,
    /// The other channels and frames that are not alike.
    pub parts: Vec<PartDifference>,
}

impl Comparison {
    pub(super) fn unscored(verdict: Verdict, sizes: [Option<[u32; 2]>; 2]) -> Self {
        Self { verdict, sizes, hdr: false, scores: Scores::default(), parts: Vec::new() }
    }
}

/// A channel or frame besides the picture, in which two files are not alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PartDifference {
    /// Such as `depth.Z` or `frame 2`.
    pub name: String,
    /// How it differs. [`Verdict::Equivalent`] is for what is not held against the files, such as a channel that only
    /// one has.
    pub verdict: Verdict,
}
