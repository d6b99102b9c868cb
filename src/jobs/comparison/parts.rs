//! Comparing what two files hold besides their pictures.

use super::verdict::{Options, PartDifference, Verdict};
use crate::Result;
use crate::formats::Files;
use crate::formats::image_file;
use crate::formats::image_file::further_parts::{self, Channel};
use crate::math::parallel;
use crate::picture::metrics::{self, Image, Scores};
use std::collections::BTreeSet;
use std::path::Path;

/// The channels and frames that are not alike. Each must pass the threshold by itself.
pub(super) fn compare(files: [&Path; 2], picture: Verdict, options: &Options) -> Result<Vec<PartDifference>> {
    let mut differences = compare_channels(files, picture, options)?;
    differences.extend(compare_first_frames(files, options)?);
    differences.extend(compare_frames(files, options)?);
    differences.retain(|part| part.verdict != Verdict::Identical);
    Ok(differences)
}

pub(super) fn have_same_bytes([reference, test]: [&Path; 2]) -> Result<bool> {
    let length = |path: &Path| path.metadata().ok().map(|file| file.len());
    let files = Files::default();
    Ok(length(reference) == length(test) && files.read(reference)? == files.read(test)?)
}

fn compare_channels([reference, test]: [&Path; 2], picture: Verdict, options: &Options) -> Result<Vec<PartDifference>> {
    let (reference, test) = parallel::join(|| further_parts::channels(reference), || further_parts::channels(test));
    let reference = reference?;
    let test = test?;
    let mut differences = Vec::new();
    for name in reference.keys().chain(test.keys()).collect::<BTreeSet<_>>() {
        let verdict = match (reference.get(name), test.get(name)) {
            (Some(a), Some(b)) if !(a.is_of_picture && b.is_of_picture) => compare_channel(a, b, options),
            // Equal pictures may still be stored with other primaries, or with other pixels outside the frame.
            (Some(a), Some(b)) if picture == Verdict::Identical && !are_equal(a, b) => Verdict::Equivalent,
            (Some(only), None) | (None, Some(only)) if !only.is_of_picture => Verdict::Equivalent,
            _ => continue,
        };
        differences.push(PartDifference { name: name.clone(), verdict });
    }
    Ok(differences)
}

fn are_equal(reference: &Channel, test: &Channel) -> bool {
    reference.has_window_of(test) && reference.count_differences(test) == 0
}

fn compare_channel(reference: &Channel, test: &Channel, options: &Options) -> Verdict {
    if !reference.has_window_of(test) {
        return Verdict::SizesDiffer;
    }
    let differing = reference.count_differences(test);
    if differing == 0 {
        return Verdict::Identical;
    }
    if options.threshold.is_none() {
        return Verdict::Different;
    }
    let scores = measure(&reference.to_grey_image().into(), &test.to_grey_image().into(), options);
    // Large ids that differ may be one float.
    Verdict::of(&Scores { differing_pixels: Some(differing), ..scores.unwrap_or_default() }, options)
}

/// `None` if the first frames are the pictures, which are compared already.
fn compare_first_frames([reference, test]: [&Path; 2], options: &Options) -> Result<Option<PartDifference>> {
    let (a, b) = match (further_parts::separate_first_frame(reference)?, further_parts::separate_first_frame(test)?) {
        (None, None) => return Ok(None),
        (Some(a), Some(b)) => (a, b),
        (Some(a), None) => (a, image_file::load(test)?),
        (None, Some(b)) => (image_file::load(reference)?, b),
    };
    Ok(Some(PartDifference { name: "frame 1".into(), verdict: compare_frame(&a.into(), &b.into(), options) }))
}

fn compare_frames([reference, test]: [&Path; 2], options: &Options) -> Result<Vec<PartDifference>> {
    let mut reference = further_parts::further_frames(reference)?.fuse();
    let mut test = further_parts::further_frames(test)?.fuse();
    let mut differences = Vec::new();
    for number in 2.. {
        let verdict = match (reference.next().transpose()?, test.next().transpose()?) {
            (None, None) => break,
            (Some(a), Some(b)) => compare_frame(&a.into(), &b.into(), options),
            _ => Verdict::Missing,
        };
        differences.push(PartDifference { name: format!("frame {number}"), verdict });
    }
    Ok(differences)
}

fn compare_frame(reference: &Image, test: &Image, options: &Options) -> Verdict {
    match measure(reference, test, options) {
        Some(scores) => Verdict::of_images(reference, test, &scores, options),
        None => Verdict::SizesDiffer,
    }
}

/// Only the metric that the threshold is for.
fn measure(reference: &Image, test: &Image, options: &Options) -> Option<Scores> {
    let only = options.metrics.only.or(Some(metrics::Metric::DifferingPixels));
    Some(metrics::measure(reference, test, metrics::Options { only, map: false, ..options.metrics })?.scores)
}
