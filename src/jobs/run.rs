//! Fills a job's film and saves it: now and then on the way, and when it is finished or stopped.

use super::data_set::DataSetFiles;
use super::denoise::Denoiser;
use super::frames::Frames;
use super::job::RenderJob;
use super::observer::{RunObserver, RunReport, Stop};
use super::passes::{Pace, Status};
use super::run_options::RunOptions;
use crate::formats::image_file;
use crate::picture::Picture;
use crate::{Error, Result};
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Saves start this far apart, and spread out as the render goes on.
const FIRST_INTERVAL: Duration = Duration::from_secs(10);
const FIRST_INTERACTIVE_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_secs(60);
/// Rendering goes on for at least this many times as long as the last save took.
const WORK_PER_SAVE: u32 = 100;

impl RenderJob {
    /// Renders to files, as `raywright render` does: a picture, a shard's part, a turntable or a data set.
    ///
    /// It checks the files first, and goes on from the checkpoint or from the shard's own part, unless another run is
    /// using that. It saves now and then on the way. If it is stopped, or an output cannot be written, it leaves a
    /// checkpoint.
    ///
    /// ```
    /// use raywright::jobs::{Plan, RenderJob, RunOptions};
    /// use std::time::Duration;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let folder = folder.path();
    /// # let mut scene = raywright::scene::Scene::default();
    /// # scene.settings.size = [16, 16].into();
    ///
    /// let mut job = RenderJob::new(scene)?;
    /// let mut options = RunOptions::new([folder.join("still.png"), folder.join("still.exr")]);
    /// options.checkpoint = Some(folder.join("still.checkpoint"));
    /// options.time_limit = Some(Duration::from_secs(3600));
    /// if job.run(&options, &())?.stop.is_some() {
    ///     println!("the hour is up; run this again to go on");
    /// }
    ///
    /// // Twelve frames round the scene, from the same build.
    /// job.set_plan(Plan { frames: Some(12), ..job.plan() })?;
    /// job.run(&RunOptions::new([folder.join("spin.png"), folder.join("frame-##.jpg")]), &())?;
    /// assert!(folder.join("frame-11.jpg").exists());
    /// # Ok::<(), raywright::Error>(())
    /// ```
    pub fn run(&mut self, options: &RunOptions, observer: &dyn RunObserver) -> Result<RunReport> {
        if self.setup.prepared_for.as_ref() != Some(options) {
            self.setup.prepare(options)?;
            self.aim()?;
        }
        self.setup.prepared_for = None;
        let _claims = std::mem::take(&mut self.setup.claims);

        let plan = self.plan();
        // A shard only gathers the layers, for the merge to denoise with.
        let denoiser = if plan.shard.is_none() { plan.finish.denoiser()? } else { None };
        let mut run = RenderRun {
            job: self,
            options,
            observer,
            denoiser,
            spare_checkpoint: None,
            start: Instant::now(),
            has_ended: false,
            report: RunReport::default(),
        };
        run.report.stop = match plan.frames {
            Some(count) => {
                let frames = run.job.setup.frames(count, options)?;
                let warning = run.describe_views(&frames)?;
                let stop = run.render_frames(&frames)?;
                run.report.warnings.extend(warning);
                run.job.setup.own_checkpoint = stop.is_some().then_some(frames.checkpoint);
                stop
            }
            None => run.render(&options.outputs)?,
        };
        Ok(run.report)
    }
}

/// One call of [`RenderJob::run`].
struct RenderRun<'a> {
    job: &'a mut RenderJob,
    options: &'a RunOptions,
    observer: &'a dyn RunObserver,
    denoiser: Option<Denoiser>,
    /// Where a turntable saves if it was given no checkpoint. A still picks a name when it needs one.
    spare_checkpoint: Option<PathBuf>,
    start: Instant,
    /// Whether the observer has been told that no more samples will come.
    has_ended: bool,
    report: RunReport,
}

impl RenderRun<'_> {
    /// Writes the files that go with a set of views. They come first, so that the pictures so far can be used.
    fn describe_views(&self, frames: &Frames) -> Result<Option<Error>> {
        let Some(views) = &self.job.setup.view.views else { return Ok(None) };
        let plan = self.job.plan();
        DataSetFiles::beside(frames, &plan).write(
            views,
            frames,
            &plan,
            self.job.settings().size,
            self.job.world().survey(),
        )
    }

    /// Renders the frames from the job's own on, and any earlier ones whose files are gone, or have been written
    /// since the checkpoint was.
    fn render_frames(&mut self, frames: &Frames) -> Result<Option<Stop>> {
        frames.create_spool()?;
        self.spare_checkpoint = Some(frames.checkpoint.clone());
        let plan = self.job.plan();
        let resumed_frame = self.job.frame();
        let saved_at = frames.checkpoint_time();
        for frame in 0..plan.frame_count() {
            if frame < resumed_frame && saved_at.is_some_and(|time| frames.is_unchanged_since(frame, time)) {
                continue;
            }
            self.job.go_to_frame(frame)?;
            if let Some(stop) = self.render(&frames.files(frame))? {
                return Ok(Some(stop));
            }
        }
        let start = Instant::now();
        frames.join(self.options.frames_per_second, plan.finish.sixteen_bit)?;
        self.report.write_time += start.elapsed();
        Ok(None)
    }

    /// Renders one picture into `outputs`.
    fn render(&mut self, outputs: &[PathBuf]) -> Result<Option<Stop>> {
        let stop = self.fill(outputs);
        if stop.is_some() || self.job.frame() + 1 == self.job.plan().frame_count() {
            self.end_rendering();
        }
        if stop == Some(Stop::Abandoned) {
            return Ok(stop);
        }
        let start = Instant::now();
        let delivered = self.deliver(outputs, stop);
        self.report.write_time += start.elapsed();
        delivered
    }

    /// Adds samples, with a pause for each save on the way, until the film is finished or there is a reason to stop.
    fn fill(&mut self, outputs: &[PathBuf]) -> Option<Stop> {
        let mut last_save = Duration::ZERO;
        loop {
            let Break(requested) = self.refine_for(self.interval(last_save)) else { return None };
            if self.job.plan().goal.is_reached(self.job.film()) {
                return None;
            }
            if let Some(stop) = self.observer.stop().or(requested) {
                return Some(stop);
            }
            if self.time_left().is_zero() {
                return Some(Stop::TimeLimit);
            }
            let start = Instant::now();
            self.refresh(outputs);
            last_save = start.elapsed();
            self.report.write_time += last_save;
        }
    }

    /// Adds samples until the film is finished. It breaks before that when a save is due or the time is up, and
    /// with the reason if the observer has asked it to stop.
    fn refine_for(&mut self, interval: Duration) -> ControlFlow<Option<Stop>> {
        let start = Instant::now();
        let time_left = self.time_left();
        let observer = self.observer;
        let frame = f64::from(self.job.frame());
        let frame_count = f64::from(self.job.plan().frame_count());
        let samples = AtomicU64::new(0);
        let rays = AtomicU64::new(0);
        let requested = OnceLock::new();
        let report = |Status { fraction, step }| {
            let added = samples.fetch_add(step.samples, Relaxed) + step.samples;
            rays.fetch_add(step.rays, Relaxed);
            observer.progress(Status { fraction: (frame + fraction) / frame_count, step });
            if let Some(stop) = observer.stop() {
                let _ = requested.set(stop);
                return Break(());
            }
            let elapsed = start.elapsed();
            // With nothing new to save, an interval shorter than one wave would keep the render from ever advancing.
            let is_save_due = elapsed >= interval && added > 0;
            if is_save_due || elapsed >= time_left { Break(()) } else { Continue(()) }
        };
        let pace = if self.options.time_limit.is_some() { Pace::Gradual } else { Pace::Automatic };
        let flow = self.job.refine_at(pace, &report);

        self.report.render_time += start.elapsed();
        self.report.work.samples += samples.into_inner();
        self.report.work.rays += rays.into_inner();
        flow.map_break(|()| requested.into_inner())
    }

    fn time_left(&self) -> Duration {
        self.options.time_limit.map_or(Duration::MAX, |limit| limit.saturating_sub(self.start.elapsed()))
    }

    /// How long to render before the next save.
    fn interval(&self, last_save: Duration) -> Duration {
        let first = if self.options.is_interactive { FIRST_INTERACTIVE_INTERVAL } else { FIRST_INTERVAL };
        let usual = self.start.elapsed().clamp(first, LONGEST_INTERVAL).max(last_save * WORK_PER_SAVE);
        self.options.save_every.unwrap_or(usual)
    }

    fn end_rendering(&mut self) {
        if !self.has_ended {
            self.has_ended = true;
            self.observer.rendering_ended();
        }
    }

    /// Saves on the way.
    fn refresh(&self, outputs: &[PathBuf]) {
        let mut failures = Vec::new();
        failures.extend(self.save_checkpoint().err());
        failures.extend(self.write(outputs, None).err());
        self.observer.refreshed(&failures);
    }

    /// Saves at the end. The checkpoint and the outputs are each tried, whatever becomes of the other.
    fn deliver(&mut self, outputs: &[PathBuf], mut stop: Option<Stop>) -> Result<Option<Stop>> {
        let mut saved = self.save_checkpoint();
        let written = self.write_last(outputs, stop == Some(Stop::Interrupted));
        if written == Ok(Break(())) {
            stop = Some(Stop::Interrupted);
        }
        let is_over = stop.is_none() || (self.options.is_interactive && stop == Some(Stop::TimeLimit));
        if !is_over || written.is_err() {
            self.end_rendering();
            saved = saved.and_then(|()| self.leave_a_way_to_resume(written.is_ok()));
        }
        match written {
            Ok(_) => saved.map(|()| stop),
            Err(error) => {
                if let Err(second) = &saved {
                    self.observer.checkpoint_failed(second);
                }
                Err(error)
            }
        }
    }

    /// Saves to the checkpoint that was asked for, unless that is the part which is about to be written anyway.
    fn save_checkpoint(&self) -> Result<()> {
        match &self.options.checkpoint {
            Some(path) if !self.options.outputs.contains(path) => self.job.save_checkpoint(path),
            _ => Ok(()),
        }
    }

    /// Writes the outputs for the last time. It breaks if an interruption has cut denoising short.
    fn write_last(&mut self, outputs: &[PathBuf], is_interrupted: bool) -> Result<ControlFlow<()>> {
        let denoiser = if is_interrupted { None } else { self.denoiser.as_ref() };
        let Some((picture, flow)) = self.write(outputs, denoiser)? else { return Ok(Continue(())) };
        if !is_interrupted {
            self.observer.picture_written(&picture);
            self.warn_if_dark(picture)?;
        }
        Ok(flow)
    }

    /// A crop or an unfinished picture may be dark where the whole is not.
    fn warn_if_dark(&mut self, mut picture: Picture) -> Result<()> {
        let plan = self.job.plan();
        if plan.crop.is_some() || !self.report.warnings.is_empty() {
            return Ok(());
        }
        // A denoiser leaves no pixel quite black.
        if self.denoiser.is_some() {
            picture = self.job.film().develop();
        }
        if plan.goal.is_reached(self.job.film()) {
            self.report.warnings.extend(self.job.explain_darkness(&picture)?);
        }
        Ok(())
    }

    /// Writes a shard's part, or else the pictures. For those it returns what `Plan::develop` gave.
    fn write(&self, outputs: &[PathBuf], denoiser: Option<&Denoiser>) -> Result<Option<(Picture, ControlFlow<()>)>> {
        let plan = self.job.plan();
        if let Some(part) = self.options.part(&plan) {
            self.job.save_checkpoint(part)?;
            return Ok(None);
        }
        if outputs.is_empty() {
            return Ok(None);
        }
        let observer = self.observer;
        let is_interrupted = || observer.stop() == Some(Stop::Interrupted);
        let (picture, flow) = plan.develop(self.job.film(), denoiser, is_interrupted)?;
        for path in outputs {
            image_file::save(path, &picture, plan.finish.encoding())?;
        }
        Ok(Some((picture, flow)))
    }

    /// Makes sure that a file holds the samples so far, and tells the observer which.
    fn leave_a_way_to_resume(&mut self, are_outputs_written: bool) -> Result<()> {
        let path = if let Some(checkpoint) = &self.options.checkpoint {
            if self.options.outputs.contains(checkpoint) && !are_outputs_written {
                return Ok(());
            }
            checkpoint.clone()
        } else if let Some(part) = self.options.part(&self.job.plan())
            && are_outputs_written
        {
            part.to_owned()
        } else {
            let Some(spare) = self.save_spare_checkpoint()? else { return Ok(()) };
            spare
        };
        self.observer.can_resume_from(&path);
        self.report.resume_from = Some(path);
        Ok(())
    }

    /// Saves the samples beside the first output, under a name that loses nothing.
    fn save_spare_checkpoint(&self) -> Result<Option<PathBuf>> {
        if let Some(path) = &self.spare_checkpoint {
            self.job.save_checkpoint(path)?;
            return Ok(Some(path.clone()));
        }
        let checkpoints = self.job.setup.checkpoints();
        let is_free = |path: &Path| !path.exists() || checkpoints.supersedes(path, self.job.film());
        let Some((path, _claim)) = self.options.claim_spare_checkpoint(&is_free)? else { return Ok(None) };
        self.job.save_checkpoint(&path)?;
        Ok(Some(path))
    }
}
