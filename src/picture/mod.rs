//! Pixel buffers, colour, tone curves and image metrics.

mod bitmap;
mod buffer;
pub mod change;
pub mod color;
pub(crate) mod denoise;
mod display;
mod estimate;
mod false_color;
mod heatmap;
pub mod metrics;
mod tone;

pub use bitmap::Bitmap;
pub use buffer::{Backdrop, Layer, Picture};
pub use estimate::Estimate;
pub use tone::{Tone, ToneCurve};

pub(crate) use bitmap::ValueRange;
