//! The figures and pictures that reports show beside a judgement.

use super::judgement::{Difference, Judgement};
use crate::Result;
use crate::formats::reference::Reference;
use crate::formats::test_report::Pictures;
use crate::picture::color::luminance;
use crate::picture::{Picture, Tone, change};

pub(super) fn facts(
    reference: Option<&Reference>,
    result: &Reference,
    judgement: &Judgement,
) -> Vec<(&'static str, String)> {
    let Picture { size, pixels, .. } = &result.estimate.picture;
    let mut facts = vec![("Size", format!("{}x{}", size.x, size.y)), ("Samples", result.estimate.samples.to_string())];
    let Some(reference) = reference else { return facts };
    let Some(analysis) = judgement.analysis() else { return facts };

    let difference = Difference::between(&reference.estimate.picture, &result.estimate.picture);
    let differing = difference.map_or(0, |difference| difference.count);
    facts.push(("Differing pixels", format!("{differing} of {}", pixels.len())));
    let before = mean_brightness(&reference.estimate.picture);
    let after = mean_brightness(&result.estimate.picture);
    facts.push(("Mean brightness", format!("{before:.5} to {after:.5}")));
    if let Some(change) = analysis.change {
        facts.push(("Clearest in", change.block.to_string()));
        facts.push(("Changes within", change.extent.to_string()));
        facts.push(("Chance of this from noise", format!("under 1e{}", analysis.log10_chance.ceil())));
    }
    facts
}

fn mean_brightness(picture: &Picture) -> f64 {
    picture.pixels.iter().map(|pixel| f64::from(luminance(pixel.truncate()))).sum::<f64>() / picture.pixels.len() as f64
}

pub(super) fn pictures(reference: Option<&Reference>, result: &Reference, judgement: &Judgement) -> Result<Pictures> {
    fn shown(side: &Reference) -> (&Picture, Tone) {
        (&side.estimate.picture, Tone { exposure: 0.0, curve: side.curve })
    }
    let reference = if matches!(judgement, Judgement::Identical) { None } else { reference };
    let difference = match reference {
        Some(old) if judgement.analysis().is_some() => Some(change::difference_map(&old.estimate, &result.estimate)),
        _ => None,
    };
    Pictures::new(reference.map(shown), shown(result), difference.as_deref(), judgement.change())
}
