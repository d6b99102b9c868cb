//! The flags that shape a picture, which `render`, `slurm` and `merge` share.

use super::series::Series;
use crate::cli::input::{InputFlags, StudioFlags};
use crate::cli::values::{parse_background, parse_size, parse_within};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use raywright::formats::Loaded;
use raywright::glam::UVec2;
use raywright::jobs::{self, Crop, DenoiserKind, Finish, Plan};
use raywright::math::Isa;
use raywright::picture::ToneCurve;
use raywright::scene::{Background, Integrator, PixelFilter, Settings};
use raywright::{Error, Result};
use std::time::Duration;

/// With `--noise`, a scene's own count would stop most tiles long before their error does.
const NOISE_SAMPLES: u32 = 4096;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Picture")]
pub struct PictureFlags {
    /// Width and height in pixels [default: the scene's, else 800x600]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<UVec2>,
    /// Samples per pixel; four times as many halve the noise [default: the scene's, else 64]
    #[arg(long, visible_alias = "spp", value_name = "N")]
    pub samples: Option<u32>,
    /// Stop each region once its estimated relative error is under X, or at --samples (4096 unless given)
    #[arg(long, value_name = "X", value_parser = parse_positive)]
    noise: Option<f32>,
    /// A draft: at most 480 pixels a side and 8 samples, unless --size or --samples say otherwise
    #[arg(long, conflicts_with = "noise")]
    quick: bool,
    /// Scattering events along a path: 0 shows emitters only, 1 is direct light [default: the scene's, else 8, and
    /// 128 more on glass]
    #[arg(long, value_name = "N")]
    bounces: Option<u32>,
    /// Another seed gives independent noise
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How samples are spread over a pixel
    #[arg(long, value_name = "NAME")]
    filter: Option<PixelFilter>,
    /// How light is found
    #[arg(long, value_name = "NAME")]
    integrator: Option<Integrator>,
    /// Limit what indirect light adds to a sample: it removes fireflies, and some light with them
    #[arg(long, value_name = "RADIANCE", value_parser = parse_positive)]
    clamp: Option<f32>,
    /// What the camera sees behind the scene: transparent, environment or a colour such as '#204060' or white
    #[arg(long, value_name = "WHAT", value_parser = parse_background)]
    background: Option<Background>,
    /// Render only this rectangle; its pixels equal those of the whole picture
    #[arg(long, value_name = "X,Y,W,H")]
    crop: Option<Crop>,
    #[command(flatten)]
    pub finish: FinishFlags,
    #[command(flatten)]
    pub studio: StudioFlags,
    #[command(flatten)]
    pub input: InputFlags,
}

impl PictureFlags {
    /// Refuses what is wrong with the flags whatever the scene, so that no load is waited for.
    pub fn check(&self) -> Result<()> {
        let plan = self.apply(&mut Settings::default())?;
        match self.size {
            Some(size) => plan.validate(size),
            None => Ok(()),
        }
    }

    /// Applies the flags to a scene's settings, and says what to make of it. The studio's turn comes after this.
    pub fn plan(&self, settings: &mut Settings) -> Result<Plan> {
        let plan = self.apply(settings)?;
        plan.validate(settings.size)?;
        Ok(plan)
    }

    /// Lets a furnished bare model's own lights set the plan's exposure, unless one was asked for.
    pub fn expose(&self, loaded: &mut Loaded, series: &Series, isa: Isa, plan: &mut Plan) -> Result<()> {
        if loaded.needs_exposure && self.finish.exposure.is_none() {
            series.expose(&mut loaded.scene, isa)?;
            plan.finish.tone.exposure = loaded.scene.settings.tone.exposure;
        }
        Ok(())
    }

    fn apply(&self, settings: &mut Settings) -> Result<Plan> {
        if self.quick {
            let draft = jobs::draft(*settings);
            settings.samples = draft.samples;
            // A crop is given in pixels of the full size.
            if self.crop.is_none() {
                settings.size = draft.size;
            }
        } else if self.noise.is_some() {
            settings.samples = settings.samples.max(NOISE_SAMPLES);
        }
        settings.size = self.size.unwrap_or(settings.size);
        settings.samples = self.samples.unwrap_or(settings.samples);
        if let Some(bounces) = self.bounces {
            *settings = settings.with_bounces(bounces);
        }
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.filter = self.filter.unwrap_or(settings.filter);
        settings.integrator = self.integrator.unwrap_or(settings.integrator);
        settings.clamp = self.clamp.or(settings.clamp);
        settings.background = self.background.unwrap_or(settings.background);
        settings.validate()?;

        let mut plan = Plan { crop: self.crop, ..Plan::new(settings) };
        plan.goal.noise = self.noise;
        self.finish.apply(&mut plan.finish);
        Ok(plan)
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Finish")]
pub struct FinishFlags {
    /// In stops: each one doubles the brightness [default: the scene's; a bare model's follows its own lights]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = parse_stops)]
    exposure: Option<f32>,
    /// The tone curve, for every format but EXR
    #[arg(long, value_name = "CURVE")]
    tone: Option<ToneCurve>,
    /// Bits per channel of a PNG file
    #[arg(long, value_name = "BITS", value_parser = PossibleValuesParser::new(["8", "16"]).map(|bits| bits == "16"))]
    bit_depth: Option<bool>,
    /// Add albedo, normal, depth, position, object and material layers to an EXR file
    #[arg(long)]
    pub layers: bool,
    /// Remove noise: with Open Image Denoise if it is installed, else with the built-in filter
    #[arg(long)]
    denoise: bool,
    /// Remove noise with this denoiser
    #[arg(long, value_name = "NAME")]
    denoiser: Option<DenoiserKind>,
}

impl FinishFlags {
    pub fn apply(&self, finish: &mut Finish) {
        finish.tone.exposure = self.exposure.unwrap_or(finish.tone.exposure);
        finish.tone.curve = self.tone.unwrap_or(finish.tone.curve);
        finish.sixteen_bit = self.bit_depth.unwrap_or(finish.sixteen_bit);
        finish.layers |= self.layers;
        finish.denoise |= self.denoise || self.denoiser.is_some();
        finish.denoise_with = self.denoiser.or(finish.denoise_with);
    }

    /// Fails if the denoiser that they ask for is missing.
    pub fn check_denoiser(&self) -> Result<()> {
        let mut finish = Finish::default();
        self.apply(&mut finish);
        finish.denoiser().map(drop)
    }
}

fn parse_positive(text: &str) -> Result<f32> {
    match text.parse::<f32>() {
        Ok(number) if number > 0.0 && number.is_finite() => Ok(number),
        _ => Err(Error::new("expected a number above 0")),
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f32(parse_positive(text)?).unwrap_or(Duration::MAX))
}

fn parse_stops(text: &str) -> Result<f32> {
    parse_within(text, -100.0..=100.0)
}
