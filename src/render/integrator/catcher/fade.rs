//! Lets a shadow catcher's shadows fade out before the picture's edges cut them off.
//!
//! It goes by the pixel and not by the place on the ground, so it holds for any camera and all round a turntable.

use crate::render::wavefront::{RenderContext, SampleIds};
use glam::Vec2;

/// How far from an edge a shadow has half its strength, where the middle is at 1. A framed model ends at 0.16, so
/// even there it keeps half of its contact shadow.
const HALF_STRENGTH: f32 = 0.15;

/// The share of light that a sample shows, where `lit` of it reaches the catcher.
#[inline(always)]
pub(super) fn towards_edges(context: &RenderContext, ids: &SampleIds, slot: u32, lit: f32) -> f32 {
    if !context.settings.fade_shadows {
        return lit;
    }
    let size = context.camera.size();
    let pixel = Vec2::new(ids.columns[slot as usize], ids.rows[slot as usize]);
    // The outermost pixels are at 0.
    let inset = pixel.min(size - 1.0 - pixel) / (size / 2.0);
    // This curve starts flat and has a long tail, so neither of its ends shows as a line.
    let squared = inset * inset;
    let half = HALF_STRENGTH * HALF_STRENGTH;
    let strength = squared * (1.0 + half) / (squared + half);
    1.0 - (1.0 - lit) * strength.element_product()
}
