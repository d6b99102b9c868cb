//! Regression tests: rendering scenes and holding them against their references.

mod figures;
mod judgement;
mod suite;

pub use suite::{Case, Suite};

use super::check::furnished;
use super::plan::check_room_to_fill;
use super::turntable::camera_of;
use crate::formats::reference::{Reference, Sampling};
use crate::formats::test_report::{Entry, Status};
use crate::formats::{Loaded, check_no_link, check_not_input, check_writable};
use crate::math::Isa;
use crate::picture::change::Analysis;
use crate::picture::{Estimate, Picture};
use crate::render::{Channels, Progress, Renderer, SAMPLING_VERSION};
use crate::scene::{Settings, World};
use crate::{Error, Result};
use glam::Vec3;
use judgement::Judgement;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// What is done with each render.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// With its reference's seed and sampling version, it passes only if it has the same bytes. With others, it passes
    /// unless it differs by more than noise.
    #[default]
    Statistical,
    /// It passes only if it has the same bytes.
    Exact,
    /// It becomes the reference.
    Update,
}

/// How to run the tests.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// What is done with each render.
    pub mode: Mode,
    /// Whether entries carry pictures, for a page.
    pub pictures: bool,
    /// A cap on the instruction set.
    pub isa: Isa,
    /// Is told the share of a render that is done, often and from any thread.
    pub progress: Option<&'a (dyn Fn(f64) + Sync)>,
}

impl Case {
    /// Tests the scene that `load` makes of the scene file. An error becomes part of the entry, so that a suite goes on.
    pub fn run(&self, options: Options, load: impl FnOnce(&Self) -> Result<Loaded>) -> Entry {
        let start = Instant::now();
        self.run_loaded(load(self), options, start)
    }

    fn run_loaded(&self, loaded: Result<Loaded>, options: Options, start: Instant) -> Entry {
        let entry = match loaded.and_then(|loaded| self.judge(loaded, options)) {
            Ok(entry) => entry,
            Err(error) => self.entry(Status::Error, error.in_file(&self.scene).to_string()),
        };
        Entry { seconds: start.elapsed().as_secs_f64(), ..entry }
    }

    fn judge(&self, loaded: Loaded, options: Options) -> Result<Entry> {
        let stored = if self.reference.exists() { Reference::read(&self.reference).map(Some) } else { Ok(None) };
        match &stored {
            _ if options.mode == Mode::Update => {
                check_no_link(&self.reference, &self.scene)?;
                check_not_input(&self.reference, &loaded.files)?;
                check_writable(&self.reference)?;
            }
            Err(error) => return Err(error.clone()),
            Ok(None) if !options.pictures => return Ok(self.entry(Status::Failed, self.how_to_make_a_reference())),
            Ok(_) => {}
        }
        let scene = furnished(loaded, options.isa)?;
        let world = World::for_camera(&scene, &camera_of(&scene)?, options.isa)?;
        self.hold_against(stored, &mut Renderer::new(&world)?, &scene.settings, options)
    }

    fn hold_against(
        &self,
        stored: Result<Option<Reference>>,
        renderer: &mut Renderer,
        settings: &Settings,
        options: Options,
    ) -> Result<Entry> {
        // The statistics need two renders that are alike but for their seeds, and other samples change only the noise.
        let reference = stored.as_ref().ok().and_then(Option::as_ref);
        let comparable = reference.filter(|reference| reference.estimate.picture.size == settings.size);
        let own = settings.samples;
        let samples = comparable.map_or(own, |old| old.estimate.samples);
        // Pixels share the noise of photons, which the statistics would take for a change. So that noise is kept.
        let other_seed = comparable.and_then(|old| Some(old.sampling?.seed)).filter(|&seed| seed != settings.seed);
        renderer.set_learning_seed(other_seed);
        let result = render(renderer, samples, settings, options)?;
        renderer.set_learning_seed(None);
        let judgement = match &stored {
            Ok(Some(reference)) => Judgement::of(reference, &result, self.false_alarm_rate),
            Ok(None) => Judgement::NoReference,
            Err(_) => Judgement::UnreadableReference,
        };
        let is_only_noise = matches!(judgement, Judgement::Analysed(Analysis { change: None, .. }));
        let status = match options.mode {
            Mode::Update if samples != own || other_seed.is_some() => {
                self.store(&render(renderer, own, settings, options)?)?
            }
            Mode::Update if reference != Some(&result) => self.store(&result)?,
            Mode::Exact if samples != own => Status::Failed,
            _ if matches!(judgement, Judgement::Identical) => Status::Passed,
            Mode::Statistical if is_only_noise => Status::Passed,
            _ => Status::Failed,
        };
        let summary = if status == Status::Failed && matches!(judgement, Judgement::NoReference) {
            self.how_to_make_a_reference()
        } else if samples == own {
            judgement.to_string()
        } else if options.mode == Mode::Exact {
            format!("the samples changed from {samples} to {own}; give `--samples {samples}`, or `--update`")
        } else {
            format!("{judgement} at the reference's {samples} samples; the scene now has {own}")
        };
        let pictures = if options.pictures { Some(figures::pictures(reference, &result, &judgement)?) } else { None };
        Ok(Entry {
            facts: figures::facts(reference, &result, &judgement),
            log10_chance: judgement.analysis().map(|analysis| analysis.log10_chance),
            pictures,
            ..self.entry(status, summary)
        })
    }

    fn store(&self, result: &Reference) -> Result<Status> {
        result.write(&self.reference).map(|()| Status::Updated)
    }

    fn how_to_make_a_reference(&self) -> String {
        format!("there is no reference: run this again with `--update` to store {}", self.reference.display())
    }

    fn entry(&self, status: Status, summary: String) -> Entry {
        let name = self.name.clone();
        Entry {
            name,
            status,
            summary,
            facts: Vec::new(),
            log10_chance: None,
            seconds: 0.0,
            pictures: None,
            accept: None,
        }
    }
}

/// The picture that `render` writes to an EXR file, and its variance.
fn render(renderer: &Renderer, samples: u32, settings: &Settings, options: Options) -> Result<Reference> {
    let mut film = renderer.film(Channels { variance: true, ..Channels::default() });
    check_room_to_fill(&film)?;
    let done = AtomicU64::new(0);
    let total = film.size().as_dvec2().element_product() * f64::from(samples);
    let report = |wave: Progress| {
        let done = done.fetch_add(wave.samples, Ordering::Relaxed) + wave.samples;
        if let Some(progress) = options.progress {
            progress(done as f64 / total);
        }
        ControlFlow::Continue(())
    };
    let _never_stopped = renderer.add_samples(&mut film, |_| samples, report);

    let gain = settings.tone.gain();
    let mut picture = film.develop();
    for pixel in &mut picture.pixels {
        *pixel *= Vec3::splat(gain).extend(1.0);
    }
    let mut variance = film.variance();
    for of_pixel in &mut variance {
        *of_pixel *= gain * gain / samples as f32;
    }
    let estimate = Estimate { picture: Picture { backdrop: None, ..picture }, variance, samples };
    if !estimate.is_sound() {
        return Err(Error::invalid("the picture has pixels that are not finite; is the exposure too high?"));
    }
    let sampling = Sampling { seed: settings.seed, version: SAMPLING_VERSION };
    Ok(Reference { estimate, curve: settings.tone.curve, sampling: Some(sampling) })
}
