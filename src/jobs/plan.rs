//! What a render is to make of a scene: which tiles, how many samples, and what becomes of them.

use super::denoise::{Denoiser, DenoiserKind};
use super::goal::Goal;
use super::region::{Crop, Shard};
use crate::formats::image_file::Encoding;
use crate::math::check_memory;
use crate::picture::{Picture, Tone};
use crate::render::{Channels, Film, Tile};
use crate::scene::Settings;
use crate::{Error, Result, limits};
use glam::UVec2;
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;

/// The longer side of a draft, at most.
const DRAFT_SIDE: u32 = 480;
const DRAFT_SAMPLES: u32 = 8;

/// The settings for a quick look: at most 480 pixels a side, in the same shape, and at most 8 samples.
pub fn draft(settings: Settings) -> Settings {
    let longer = u64::from(settings.size.max_element().max(DRAFT_SIDE));
    let size = (settings.size.as_u64vec2() * u64::from(DRAFT_SIDE) + longer / 2) / longer;
    Settings { size: size.as_uvec2().max(UVec2::ONE), samples: settings.samples.min(DRAFT_SAMPLES), ..settings }
}

/// What a render is to make of a scene. Checkpoints and parts store it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// When a tile has enough samples.
    pub goal: Goal,
    /// Only this rectangle of the picture.
    pub crop: Option<Crop>,
    /// Only this share of the tiles.
    pub shard: Option<Shard>,
    /// A turntable of this many frames, or as many [views](super::Views), each with a film of its own.
    pub frames: Option<u32>,
    /// What becomes of the samples.
    pub finish: Finish,
}

/// How a film becomes a file. None of it changes a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finish {
    /// Exposure and tone curve.
    pub tone: Tone,
    /// Whether a PNG file has 16 bits per channel.
    pub sixteen_bit: bool,
    /// Whether an EXR file gets the layers of [`Channels::layers`] and [`Channels::exact_layers`].
    pub layers: bool,
    /// Whether the picture is denoised.
    pub denoise: bool,
    /// What denoises it. Without a choice, that is left to [`Denoiser::load`].
    pub denoise_with: Option<DenoiserKind>,
}

impl Finish {
    /// How the picture is stored.
    pub fn encoding(&self) -> Encoding {
        Encoding { tone: self.tone, sixteen_bit: self.sixteen_bit }
    }

    /// Loads the denoiser, if the picture is to be denoised.
    pub fn denoiser(&self) -> Result<Option<Denoiser>> {
        self.denoise.then(|| self.denoise_with.map_or_else(Denoiser::load, Denoiser::new)).transpose()
    }
}

impl Plan {
    /// The whole picture, as a scene's settings ask for it.
    pub fn new(settings: &Settings) -> Self {
        let finish = Finish { tone: settings.tone, ..Finish::default() };
        Self { goal: Goal { samples: settings.samples, noise: None }, crop: None, shard: None, frames: None, finish }
    }

    /// Checks that the plan makes sense, and suits a picture of this size.
    pub fn validate(&self, size: UVec2) -> Result<()> {
        self.window(size).validate(size)?;
        self.goal.validate()?;
        limits::FRAMES.check(self.frame_count().into())?;
        if let Some(shard) = self.shard
            && shard.index >= shard.count
        {
            return Err(Error::invalid(format!("there is no shard {shard}")));
        }
        let fault = if self.frames == Some(0) {
            "a turntable needs at least one frame"
        } else if self.frames.is_some() && self.shard.is_some() {
            "a turntable or a set of views cannot be sharded"
        } else if !self.finish.tone.is_valid() {
            "`exposure` must be a number from -100 to 100"
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }

    /// An empty film with the tiles and channels that the plan needs. It fails if a full one would not fit in memory.
    pub fn film(&self, settings: &Settings) -> Result<Film> {
        settings.validate()?;
        self.validate(settings.size)?;
        let mut film = Film::new(settings.size, self.channels(settings));
        if let Some(crop) = self.crop {
            film.retain(|tile| crop.tile_index(tile).is_some());
        }
        if let Some(Shard { index, count }) = self.shard {
            // Dealing tiles out along the film's curve gives every shard an even share of every region.
            let mut turns = (0..count).cycle();
            film.retain(|_| turns.next() == Some(index));
        }
        check_room_to_fill(&film)?;
        Ok(film)
    }

    /// The finished picture: cropped, denoised if there is a denoiser, and with layers if they are wanted.
    ///
    /// If `is_cancelled` cuts denoising short, the picture comes with its noise and a break.
    pub fn develop(
        &self,
        film: &Film,
        denoiser: Option<&Denoiser>,
        is_cancelled: impl Fn() -> bool + Sync,
    ) -> Result<(Picture, ControlFlow<()>)> {
        let window = self.window(film.size());
        window.validate(film.size())?;
        let mut picture = film.develop_part(window.corner(), window.size());
        let flow = match denoiser {
            Some(denoiser) => {
                let sampling = film.sampling(window.corner(), window.size());
                denoiser.denoise_sampled(&mut picture, &sampling, &is_cancelled)?
            }
            None => ControlFlow::Continue(()),
        };
        if !self.finish.layers {
            picture.layers.clear();
        }
        Ok((picture, flow))
    }

    /// The rectangle that is rendered, of a picture of this size.
    pub fn window(&self, size: UVec2) -> Crop {
        self.crop.unwrap_or(Crop { x: 0, y: 0, width: size.x, height: size.y })
    }

    /// Whether the film needs [`Channels::layers`].
    pub fn keeps_layers(&self) -> bool {
        self.finish.layers || self.finish.denoise
    }

    /// The number of films: 1 for a still.
    pub(super) fn frame_count(&self) -> u32 {
        self.frames.unwrap_or(1)
    }

    /// Refuses a film that [`Self::film`] could not have given. One with further channels will do.
    pub(super) fn check_film(&self, film: &Film, settings: &Settings) -> Result<()> {
        settings.validate()?;
        self.validate(settings.size)?;
        let window = self.window(settings.size);
        let tile_count = self.shard.unwrap_or(Shard::WHOLE).share_of(window.tile_count());
        let is_inside = |tile: &Tile| window.tile_index(tile).is_some();
        let has_tiles = film.tiles().len() == tile_count && film.tiles().iter().all(is_inside);
        let needed = self.channels(settings);
        let kept = film.channels();
        let has_channels = (kept.variance || !needed.variance) && (kept.has_center_hits() || !needed.layers);
        if film.size() == settings.size && has_tiles && has_channels {
            return Ok(());
        }
        Err(Error::conflict("the film has another size, other tiles or fewer channels than this render"))
    }

    fn channels(&self, settings: &Settings) -> Channels {
        let layers = self.keeps_layers();
        // A film with layers may be denoised later.
        let variance = self.goal.noise.is_some() || layers;
        Channels { variance, layers, exact_layers: layers, ..Channels::default() }.behind(settings.background)
    }
}

/// Fails if a film's sums and its picture would not fit in memory.
pub(super) fn check_room_to_fill(film: &Film) -> Result<()> {
    // Each sum, and its value in the picture; then the picture's alpha, and its codes on their way to a file.
    let per_pixel = film.channels().count() * (size_of::<f64>() + size_of::<f32>()) + 20;
    let bytes = film.tiles().len() as u64 * (Tile::PIXELS * per_pixel) as u64;
    check_memory(bytes).map_err(|error| error.reworded(|need| format!("the picture {need}")))?;
    Ok(())
}
