//! Telling a real change between two renders from noise.
//!
//! A path tracer's noise is far from Gaussian: one sample in a million may carry a pixel's light. So nothing here
//! assumes a distribution. If only the seed changed, the two renders could as well have been swapped, at any pixel,
//! and every test asks how rare its sum would be among such swaps. For each kind of `Evidence`, a sum `s` whose terms
//! have the spread `v` is exceeded with a chance of at most exp(-s² / 2v). The sums run over square blocks of every
//! size, from one pixel to the whole picture, and the chances of all of them are added up (Bonferroni).

mod blocks;
mod evidence;
mod region;

pub use region::Region;

use super::estimate::Estimate;
use crate::math::parallel;
use crate::{Error, Result};
use blocks::Blocks;
use evidence::{Differences, Evidence, PIXELS_PER_TASK};
use glam::UVec2;
use std::fmt;

const CHANNEL_NAMES: [&str; 4] = ["red", "green", "blue", "alpha"];

/// A difference that noise does not explain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    /// The block where the evidence is strongest.
    pub block: Region,
    /// The channel where it is strongest: `red`, `green`, `blue` or `alpha`; or `brightness`, with the means of that
    /// channel, if all three colours moved alike.
    pub channel: &'static str,
    /// That channel's mean over the block in the reference and in the result. `None` if no mean moved by more than
    /// noise, and the change shows only in neighbouring pixels that differ alike, as they do along a moved edge.
    pub means: Option<[f64; 2]>,
    /// The box around all changed blocks of the smallest size that has any, and of the next.
    pub extent: Region,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { block, channel, .. } = self;
        match self.means {
            None => write!(f, "detail moved within the {block}"),
            Some([before, after]) if after > 2.0 * before => {
                write!(f, "{channel} rose from {before:.4} to {after:.4} in the {block}")
            }
            Some([before, after]) => {
                let percent = 100.0 * (after - before).abs() / before.max(f64::MIN_POSITIVE);
                let direction = if after > before { "rose" } else { "fell" };
                let digits = if percent < 1.0 { 2 } else { 1 };
                write!(f, "{channel} {direction} by {percent:.digits$}% in the {block}")
            }
        }
    }
}

/// What [`analyse`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// The decimal logarithm of a bound on the chance that noise alone makes two renders differ this much.
    pub log10_chance: f64,
    /// The change, if that chance is below the rate that was asked for.
    pub change: Option<Change>,
}

/// Tests whether two renders differ by more than their noise. If they differ only in their seeds, a change is
/// reported with a chance of at most `false_alarm_rate`.
///
/// What [`try_analyse`] refuses never passes: it counts as a certain change of the whole picture.
pub fn analyse(reference: &Estimate, result: &Estimate, false_alarm_rate: f64) -> Analysis {
    try_analyse(reference, result, false_alarm_rate).unwrap_or_else(|_| {
        let whole = Region { corner: UVec2::ZERO, size: reference.picture.size };
        let change = Change { block: whole, channel: "brightness", means: None, extent: whole };
        Analysis { log10_chance: f64::NEG_INFINITY, change: Some(change) }
    })
}

/// Like [`analyse`]. It fails if the renders differ in size or in their number of samples, if one does not match its
/// own size or is not [sound](Estimate::is_sound), or if the rate is negative or NaN.
pub fn try_analyse(reference: &Estimate, result: &Estimate, false_alarm_rate: f64) -> Result<Analysis> {
    check_comparable(reference, result)?;
    if false_alarm_rate.is_nan() || false_alarm_rate < 0.0 {
        return Err(Error::invalid(format!("the rate of false alarms must be 0 or more, not {false_alarm_rate}")));
    }
    let size = reference.picture.size;
    let channels = channel_count(reference, result);
    let searches = channels * Evidence::ALL.iter().map(|evidence| evidence.block_sides(size).count()).sum::<usize>();
    let limit = libm::log10(false_alarm_rate);
    let search_channel = |channel| {
        let differences = Differences::new(reference, result, channel);
        let mut findings = Vec::new();
        for evidence in Evidence::ALL {
            let mut blocks = Blocks::of_pixels(size, differences.terms(evidence));
            for side in evidence.block_sides(size) {
                blocks = blocks.merged_to(side);
                findings.extend(Finding::strongest(&blocks, evidence, channel, searches, limit));
            }
        }
        findings
    };
    let mut findings: Vec<Finding> = parallel::map(channels, 1, search_channel).into_iter().flatten().collect();
    let log10_chance = findings.iter().min_by(Finding::by_chance).map_or(0.0, |finding| finding.log10_chance.min(0.0));
    findings.retain(|finding| finding.extent.is_some());
    Ok(Analysis { log10_chance, change: describe(&findings, reference, result) })
}

/// For each pixel, how far the renders differ around it: noise alone mostly stays below 0.4, and 1 is far beyond it.
///
/// Renders that [`try_analyse`] refuses give 1 for each pixel of the reference.
pub fn difference_map(reference: &Estimate, result: &Estimate) -> Vec<f32> {
    let pixels = reference.picture.pixels.len();
    if check_comparable(reference, result).is_err() {
        return vec![1.0; pixels];
    }
    let mut map = vec![0.0f32; pixels];
    for channel in 0..channel_count(reference, result) {
        let differences = Differences::new(reference, result, channel);
        let raise = |pixel, most: &mut f32| *most = most.max(differences.prominence(pixel));
        parallel::for_each_mut(&mut map, PIXELS_PER_TASK, raise);
    }
    map
}

fn check_comparable(reference: &Estimate, result: &Estimate) -> Result<()> {
    reference.validate()?;
    result.validate()?;
    if reference.picture.size != result.picture.size {
        return Err(Error::conflict("the two renders differ in size"));
    }
    if reference.samples != result.samples {
        return Err(Error::conflict("the two renders differ in their number of samples"));
    }
    Ok(())
}

fn channel_count(reference: &Estimate, result: &Estimate) -> usize {
    if reference.picture.has_alpha || result.picture.has_alpha { 4 } else { 3 }
}

/// The most unusual block of one size, in one channel, by one kind of evidence.
struct Finding {
    evidence: Evidence,
    channel: usize,
    side: u32,
    block: Region,
    /// Corrected for every block that is searched.
    log10_chance: f64,
    /// The box around the blocks whose chance is below the limit.
    extent: Option<Region>,
}

impl Finding {
    fn strongest(blocks: &Blocks, evidence: Evidence, channel: usize, searches: usize, limit: f64) -> Option<Self> {
        let correction = libm::log10((searches * blocks.len()) as f64);
        let chances = || blocks.iter().map(|(block, sums)| (block, evidence.log10_chance(sums) + correction));
        let (block, log10_chance) = chances().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let extent = chances().filter(|&(_, chance)| chance < limit).map(|(block, _)| block).reduce(Region::union);
        Some(Self { evidence, channel, side: blocks.side(), block, log10_chance, extent })
    }

    fn by_chance(a: &&Self, b: &&Self) -> std::cmp::Ordering {
        a.log10_chance.total_cmp(&b.log10_chance)
    }
}

/// Goes by the strongest finding. One that can be put as a number is preferred.
fn describe(findings: &[Finding], reference: &Estimate, result: &Estimate) -> Option<Change> {
    let shift = findings.iter().filter(|finding| finding.evidence != Evidence::Pattern).min_by(Finding::by_chance);
    let &Finding { block, channel, .. } = shift.or(findings.iter().min_by(Finding::by_chance))?;
    let means = |channel| [block_mean(reference, block, channel), block_mean(result, block, channel)];
    let ratio = |channel| {
        let [before, after] = means(channel);
        after / before
    };
    let moved_alike = |other| (ratio(other) - ratio(channel)).abs() <= 0.25 * (ratio(channel) - 1.0).abs();
    let finest = findings.iter().map(|finding| finding.side).min()?;
    let extents = findings.iter().filter(|finding| finding.side <= 2 * finest).filter_map(|finding| finding.extent);
    Some(Change {
        block,
        channel: if channel < 3 && (0..3).all(moved_alike) { "brightness" } else { CHANNEL_NAMES[channel] },
        means: shift.is_some().then(|| means(channel)),
        extent: extents.reduce(Region::union)?,
    })
}

fn block_mean(estimate: &Estimate, block: Region, channel: usize) -> f64 {
    let end = block.corner + block.size;
    let mut sum = 0.0;
    for y in block.corner.y..end.y {
        for x in block.corner.x..end.x {
            sum += estimate.moments((y * estimate.picture.size.x + x) as usize, channel).mean;
        }
    }
    sum / f64::from(block.size.element_product())
}

#[cfg(test)]
mod tests;
