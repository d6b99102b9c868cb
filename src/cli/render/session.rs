//! Takes each scene from its files to its pictures.

use super::arguments::Arguments;
use super::heatmap;
use super::observer::ConsoleObserver;
use super::series::Series;
use super::summary::Summary;
use super::targets::Targets;
use crate::cli::command_line::{CommandLine, Definition};
use crate::cli::console::{self, listed};
use crate::cli::outcome::Outcome;
use crate::cli::progress::ProgressDisplay;
use crate::cli::signals::Signals;
use crate::cli::stats::Stopwatch;
use raywright::formats::{LoadOptions, Loaded, scene_file};
use raywright::jobs::{Plan, RenderJob, RunOptions, Stop};
use raywright::{Error, Result};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

/// What lasts from scene to scene.
pub struct Session<'a> {
    pub arguments: &'a Arguments,
    definition: Definition,
    pub signals: Signals,
    /// Set when the scene's files have changed, and the render under way is of no more use.
    pub is_stale: AtomicBool,
}

impl<'a> Session<'a> {
    pub fn start(arguments: &'a Arguments, definition: Definition) -> Result<Self> {
        // A missing denoiser is found before any scene is loaded. A shard leaves denoising to `merge`.
        if arguments.long.shard.is_none() {
            arguments.picture.finish.check_denoiser()?;
        }
        Ok(Self { arguments, definition, signals: Signals::install()?, is_stale: false.into() })
    }

    /// Renders every scene, past any that fail.
    pub fn render_each(&self, targets: &[Targets]) -> Result<Outcome> {
        let scenes = &self.arguments.scenes;
        let inputs = self.inputs_at_risk(targets);
        let mut failed = Vec::new();
        for (index, scene) in scenes.iter().enumerate() {
            let rendered = self.load_and_render(scene, &targets[index], &inputs);
            let has_failed = rendered.is_err();
            if let Err(error) = rendered {
                console::error(&if scenes.len() > 1 { error.in_file(scene) } else { error });
                failed.push(scene.clone());
            }
            if let Some(outcome) = self.signals.caught() {
                self.offer_to_render(&scenes[index + 1..]);
                return Ok(if has_failed { Outcome::Failed } else { outcome });
            }
        }
        if failed.is_empty() {
            Ok(Outcome::Done)
        } else if scenes.len() == 1 {
            Ok(Outcome::Failed)
        } else {
            Err(Error::new(format!("{} of {} scenes failed: {}", failed.len(), scenes.len(), listed(&failed))))
        }
    }

    /// Renders a scene that was loaded from `source`.
    pub fn render(&self, source: &Path, mut loaded: Loaded, targets: &Targets, mut stopwatch: Stopwatch) -> Result<()> {
        let arguments = self.arguments;
        arguments.tracing.apply(&mut loaded.scene.settings.accel);
        let plan = arguments.picture.plan(&mut loaded.scene.settings)?;
        if let Some(measure) = arguments.heatmap {
            return heatmap::draw(arguments, measure, loaded, targets, stopwatch);
        }
        let mut plan = Plan { shard: arguments.long.shard, ..plan };
        // These are for drafts, which must not replace a data set.
        if arguments.watch || arguments.preview {
            loaded.cameras.clear();
        }
        let furnish = || Series::furnish(&mut loaded, &arguments.picture.studio, arguments.turntable, arguments.views);
        let series = stopwatch.time("build", furnish)?;
        let isa = arguments.tracing.cpu.simd;
        let exposed = stopwatch.time("build", || arguments.picture.expose(&mut loaded, &series, isa, &mut plan));
        exposed.map_err(|error| error.in_file(source))?;
        let targets = match series {
            Series::Views(_) => targets.for_views(arguments)?.avoiding(&loaded.files, arguments)?,
            _ => targets.avoiding(&loaded.files, arguments)?,
        };
        let options = self.run_options(&targets, loaded.files);

        let mut setup = stopwatch.time("build", || series.set_up(loaded.scene, plan))?;
        let resumed_from = stopwatch.time("load", || setup.prepare(&options))?;
        if let Some(path) = resumed_from
            && !arguments.quiet
        {
            console::note(format_args!("Going on from {}", listed(&[path])));
        }
        let built = stopwatch.time("build", || setup.build(isa));
        let mut job = built.map_err(|error| error.in_file(source))?;
        self.signals.defer(|| self.run(&mut job, source, &options, targets.stats.as_deref(), stopwatch))
    }

    fn load_and_render(&self, source: &Path, targets: &Targets, other_inputs: &[PathBuf]) -> Result<()> {
        let mut stopwatch = Stopwatch::start();
        let mut loaded = stopwatch.time("load", || self.arguments.picture.input.load(source))?;
        loaded.files.extend_from_slice(other_inputs);
        self.render(source, loaded, targets, stopwatch)
    }

    /// The files of all scenes, if one scene's picture could be another's texture. Only loading them tells.
    fn inputs_at_risk(&self, targets: &[Targets]) -> Vec<PathBuf> {
        let mut inputs = Vec::new();
        if targets.len() == 1 || !targets.iter().flat_map(Targets::files).any(|path| path.exists()) {
            return inputs;
        }
        let options = LoadOptions { keep_going: true, ..self.arguments.picture.input.options() };
        for scene in &self.arguments.scenes {
            match scene_file::examine(scene, &options) {
                Ok(loaded) => inputs.extend(loaded.files),
                Err(failure) => inputs.extend(failure.files),
            }
        }
        inputs
    }

    fn offer_to_render(&self, not_started: &[PathBuf]) {
        if !not_started.is_empty() {
            let command = CommandLine::raywright().word("render").paths(not_started);
            let command = command.own_flags_except(self.definition, &[]);
            console::note(format_args!("For the scenes that were not started:\n  {command}"));
        }
    }

    fn run_options(&self, targets: &Targets, inputs: Vec<PathBuf>) -> RunOptions {
        let mut options = RunOptions::new(&targets.outputs);
        options.checkpoint.clone_from(&targets.checkpoint);
        options.save_every = self.arguments.long.checkpoint_every;
        options.time_limit = self.arguments.long.time_limit;
        options.is_interactive = self.arguments.watch;
        options.frames_per_second = self.arguments.fps;
        options.inputs = inputs;
        options.output_patterns = targets.patterns(self.arguments);
        options.scene_name.clone_from(&targets.name);
        options
    }

    /// Runs a job, and then writes `--stats` and the closing line.
    fn run(
        &self,
        job: &mut RenderJob,
        source: &Path,
        options: &RunOptions,
        stats: Option<&Path>,
        mut stopwatch: Stopwatch,
    ) -> Result<()> {
        let observer = ConsoleObserver {
            bar: ProgressDisplay::new(&listed(&options.outputs[..1]), self.arguments.quiet),
            signals: &self.signals,
            is_stale: &self.is_stale,
            preview: if self.arguments.preview { Some(job.plan().finish.tone) } else { None },
            definition: self.definition,
            source,
            options,
        };
        let report = job.run(options, &observer)?;
        if report.stop == Some(Stop::Abandoned) {
            return Ok(());
        }
        stopwatch.add("render", report.render_time);
        stopwatch.add("write", report.write_time);
        let summary = Summary { job, report: &report };
        if let Some(path) = stats {
            stopwatch.write(path, summary.figures())?;
        }
        if !self.arguments.quiet {
            console::note(summary.line(&options.outputs, stopwatch.total()));
        }
        for warning in report.warnings {
            console::warning(&warning.in_file(source));
        }
        Ok(())
    }
}
