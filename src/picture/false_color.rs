//! Errors as colours.

use super::buffer::Picture;
use super::color::srgb_to_linear;
use crate::math::parallel;
use glam::{UVec2, Vec3};

/// Black, purple, red, orange and pale yellow, in sRGB. Each is lighter than the last, so the scale also reads in grey.
const RAMP: [[f32; 3]; 5] = [[0.0, 0.0, 0.0], [0.3, 0.08, 0.5], [0.75, 0.2, 0.4], [1.0, 0.55, 0.25], [1.0, 1.0, 0.8]];

/// Enough work to be worth handing to another thread.
const PIXELS_PER_TASK: usize = 1 << 14;

impl Picture {
    /// A map of values from 0 (black) through red to 1 (pale yellow), to be shown through [`Tone::CLIP`].
    ///
    /// [`Tone::CLIP`]: super::Tone::CLIP
    pub fn false_color(size: UVec2, values: &[f32]) -> Self {
        let palette: [_; 256] = std::array::from_fn(|step| {
            let place = step as f32 / 255.0 * (RAMP.len() - 1) as f32;
            let below = (place as usize).min(RAMP.len() - 2);
            let encoded = Vec3::from(RAMP[below]).lerp(RAMP[below + 1].into(), place - below as f32);
            encoded.map(srgb_to_linear).extend(1.0)
        });
        // Rounding up keeps black for no error at all.
        let color = |value: &f32| palette[usize::from((value * 255.0).ceil() as u8)];
        let pixels = parallel::map_slice(values, PIXELS_PER_TASK, color);
        Self { size, pixels, has_alpha: false, ..Picture::default() }
    }
}
