//! What is said of a run once it is over: `--stats`, and the closing line.

use crate::cli::progress::duration;
use crate::cli::{console, json};
use raywright::jobs::{Crop, RenderJob, RunReport, threads};
use serde_json::Value;
use std::path::PathBuf;

pub struct Summary<'a> {
    pub job: &'a RenderJob,
    pub report: &'a RunReport,
}

impl Summary<'_> {
    pub fn figures(&self) -> Value {
        let window = self.window();
        json::object(&[
            ("size", vec![window.width, window.height].into()),
            ("finished", self.report.stop.is_none().into()),
            ("samples_per_pixel", self.samples_per_pixel().into()),
            ("samples", self.report.work.samples.into()),
            ("rays", self.report.work.rays.into()),
            ("rays_per_second", self.rays_per_second().into()),
            ("threads", threads::count().into()),
            ("accelerator_bytes", self.job.world().accelerator().bytes().into()),
        ])
    }

    pub fn line(&self, outputs: &[PathBuf], seconds: f64) -> String {
        let verb = if self.report.stop.is_none() { "Wrote" } else { "Stopped" };
        let names = console::listed(outputs);
        let frames = match self.job.plan().frames {
            Some(count) => format!("{} of {count} frames, ", self.job.frame() + 1),
            None => String::new(),
        };
        let Crop { width, height, .. } = self.window();
        let per_pixel = (self.samples_per_pixel() * 10.0).round() / 10.0;
        let time = duration(seconds);
        let speed = self.rays_per_second() / 1e6;
        format!("{verb} {names}: {frames}{width}x{height}, {per_pixel} samples per pixel, {time}, {speed:.1} Mrays/s")
    }

    fn window(&self) -> Crop {
        self.job.plan().window(self.job.film().size())
    }

    fn samples_per_pixel(&self) -> f64 {
        let film = self.job.film();
        film.samples() as f64 / film.area().max(1) as f64
    }

    fn rays_per_second(&self) -> f64 {
        self.report.work.rays as f64 / self.report.render_time.as_secs_f64()
    }
}
