//! What default settings make of a model: its framing, shadow, exposure and tone.

mod darkness;
mod exposure;
mod framing;
mod shadow;
mod tone;
mod vast_scenes;
