//! The library's `RenderJob` gives the program's bytes, and each goes on from the other's files.

use crate::long_renders::{picture, render, sandbox};
use crate::support::Sandbox;
use raywright::ErrorKind;
use raywright::accel::{Query, Ray};
use raywright::formats;
use raywright::glam::{DVec3, UVec2, Vec3};
use raywright::jobs::{Finish, Plan, RenderJob, RunObserver, RunOptions, Shard, Status, Stop};
use raywright::picture::Picture;
use raywright::scene::{Background, Camera, PixelFilter, Scene, Settings};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

fn scene(sandbox: &Sandbox) -> Scene {
    formats::load(&sandbox.path("s.toml"), &Default::default()).unwrap().scene
}

fn job(sandbox: &Sandbox) -> RenderJob {
    RenderJob::new(scene(sandbox)).unwrap()
}

/// The EXR file that a job gives once it is finished.
fn finished(sandbox: &Sandbox, job: &mut RenderJob) -> Vec<u8> {
    assert!(job.refine(|_| Continue(())).is_continue());
    job.save_picture(sandbox.path("job.exr")).unwrap();
    sandbox.read("job.exr")
}

/// Many threads could finish a small picture before any of them is told to stop.
fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

#[test]
fn a_changed_job_gives_the_bytes_of_a_fresh_one() {
    let sandbox = sandbox();
    let mut scene = scene(&sandbox);
    let mut job = RenderJob::new(scene.clone()).unwrap();
    let mut last = job.render().unwrap();
    let changes: [fn(&mut Scene); 9] = [
        |scene| scene.settings.size = UVec2::new(20, 33),
        |scene| scene.settings.seed = 7,
        |scene| scene.settings.samples = 11,
        |scene| scene.settings.samples = 3,
        |scene| scene.camera = Some(Camera::looking(DVec3::new(4.0, 3.0, 1.0), DVec3::ZERO)),
        |scene| scene.settings.filter = PixelFilter::Box,
        |scene| scene.settings.clamp = Some(0.001),
        |scene| scene.settings.bounces = 1,
        |scene| scene.settings.background = Background::Transparent,
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(&mut scene);
        job.set_settings(scene.settings).unwrap();
        job.set_camera(scene.camera.unwrap()).unwrap();
        let changed = job.render().unwrap();
        assert!(changed == RenderJob::new(scene.clone()).unwrap().render().unwrap(), "change {index}");
        assert!(changed != last, "change {index}");
        last = changed;
    }
}

#[test]
fn a_job_gives_the_programs_crop_layers_and_noise() {
    let sandbox = sandbox();
    let mut job = job(&sandbox);
    assert!(finished(&sandbox, &mut job) == picture(&sandbox, ""));

    let mut plan = job.plan();
    plan.crop = Some("9,3,20,10".parse().unwrap());
    plan.goal.samples = 100;
    plan.goal.noise = Some(0.2);
    plan.finish = Finish { layers: true, ..plan.finish };
    job.set_plan(plan).unwrap();
    assert!(finished(&sandbox, &mut job) == picture(&sandbox, "--crop 9,3,20,10 --samples 100 --noise 0.2 --layers"));
}

#[test]
fn a_cancelled_job_goes_on_to_the_same_bytes_on_another_thread() {
    fn shareable<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let sandbox = sandbox();
    let mut cancelled = shareable(job(&sandbox));
    assert!(on_one_thread(|| cancelled.refine(|_| Break(()))).is_break());
    assert!(cancelled.film().samples() < 37 * 21 * 8);
    let picture = std::thread::spawn(move || cancelled.render()).join().unwrap().unwrap();
    assert!(picture == job(&sandbox).render().unwrap());
}

#[test]
fn the_program_and_the_library_go_on_from_each_others_checkpoints() {
    let sandbox = sandbox();
    let flags = "--size 30x20 --seed 5 -D camera.from=[1,2,6]";
    let mut job = job(&sandbox);
    let settings = Settings { size: UVec2::new(30, 20), seed: 5, samples: 3, ..job.settings() };
    job.set_settings(settings).unwrap();
    job.set_camera(Camera { from: DVec3::new(1.0, 2.0, 6.0), ..job.camera() }).unwrap();
    assert!(!job.resume(sandbox.path("c")).unwrap());
    job.render().unwrap();
    job.save_checkpoint(sandbox.path("c")).unwrap();

    sandbox.run(&render(&format!("{flags} --samples 6 --checkpoint c -o six.exr"))).says(&["Going on from c"]);
    assert!(sandbox.read("six.exr") == picture(&sandbox, &format!("{flags} --samples 6")));

    job.set_settings(Settings { samples: 9, ..settings }).unwrap();
    assert!(job.resume(sandbox.path("c")).unwrap());
    assert_eq!(job.film().samples(), 30 * 20 * 6);
    assert!(finished(&sandbox, &mut job) == picture(&sandbox, &format!("{flags} --samples 9")));

    job.set_settings(Settings { seed: 6, ..job.settings() }).unwrap();
    let refusal = job.resume(sandbox.path("c")).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Conflict);
    assert!(refusal.message().contains("differs in: seed)"), "{refusal}");
}

#[test]
fn a_part_from_the_library_merges_with_one_from_the_program() {
    let sandbox = sandbox();
    let mut job = job(&sandbox);
    job.set_plan(Plan { shard: Some(Shard { index: 0, count: 2 }), ..job.plan() }).unwrap();
    job.run(&RunOptions::new([sandbox.path("0.part")]), &()).unwrap();
    sandbox.run(&render("--shard 1/2 -o 1.part"));
    sandbox.run(&["merge", "0.part", "1.part", "-o", "merged.exr"]);
    assert!(sandbox.read("merged.exr") == picture(&sandbox, ""));
}

#[test]
fn a_time_limit_leaves_a_checkpoint_that_the_program_goes_on_from() {
    let sandbox = sandbox();
    let mut options = RunOptions::new([sandbox.path("late.png")]);
    options.time_limit = Some(Duration::ZERO);
    let report = job(&sandbox).run(&options, &()).unwrap();
    assert_eq!(report.stop, Some(Stop::TimeLimit));
    assert_eq!(report.resume_from, Some(sandbox.path("late.png.checkpoint")));
    assert!(picture(&sandbox, "--checkpoint late.png.checkpoint") == picture(&sandbox, ""));
}

/// Interrupts a run once so many pictures are written, and counts its saves on the way.
struct Interrupter {
    after_pictures: u32,
    pictures: AtomicU32,
    saves: AtomicU32,
}

impl Interrupter {
    fn after(pictures: u32) -> Self {
        Self { after_pictures: pictures, pictures: 0.into(), saves: 0.into() }
    }
}

impl RunObserver for Interrupter {
    fn stop(&self) -> Option<Stop> {
        (self.pictures.load(Relaxed) >= self.after_pictures).then_some(Stop::Interrupted)
    }

    fn progress(&self, status: Status) {
        assert!((0.0..=1.0).contains(&status.fraction));
    }

    fn refreshed(&self, failures: &[raywright::Error]) {
        assert!(failures.is_empty(), "{failures:?}");
        self.saves.fetch_add(1, Relaxed);
    }

    fn picture_written(&self, _: &Picture) {
        self.pictures.fetch_add(1, Relaxed);
    }
}

#[test]
fn saving_on_the_way_changes_no_byte() {
    let sandbox = sandbox();
    let mut job = job(&sandbox);
    job.set_settings(Settings { size: UVec2::new(8, 8), samples: 70, ..job.settings() }).unwrap();
    let mut options = RunOptions::new([sandbox.path("often.exr")]);
    options.checkpoint = Some(sandbox.path("c"));
    options.save_every = Some(Duration::ZERO);
    // With a time limit, samples come in several passes however short the render is.
    options.time_limit = Some(Duration::MAX);
    let observer = Interrupter::after(1);
    let report = job.run(&options, &observer).unwrap();
    assert_eq!(report.stop, None);
    assert_eq!(report.work.samples, 8 * 8 * 70);
    assert!(observer.saves.into_inner() > 0);
    assert!(sandbox.read("often.exr") == picture(&sandbox, "--size 8x8 --samples 70"));
}

#[test]
fn an_interrupted_turntable_ends_in_the_programs_files() {
    let sandbox = sandbox();
    sandbox.run(&render("--turntable 4 -o whole.png -o whole-#.exr"));
    let turntable = || {
        let mut job = job(&sandbox);
        job.set_plan(Plan { frames: Some(4), ..job.plan() }).unwrap();
        job
    };
    let mut options = RunOptions::new([sandbox.path("spin.png"), sandbox.path("spin-#.exr")]);
    let stopped = on_one_thread(|| turntable().run(&options, &Interrupter::after(2))).unwrap();
    assert_eq!(stopped.stop, Some(Stop::Interrupted));
    assert!(!sandbox.path("spin.png").exists());

    options.checkpoint = stopped.resume_from;
    let rest = turntable().run(&options, &()).unwrap();
    assert!(rest.work.samples <= 2 * 37 * 21 * 8);
    for ending in [".png", "-0.exr", "-1.exr", "-2.exr", "-3.exr"] {
        assert!(sandbox.read(&format!("spin{ending}")) == sandbox.read(&format!("whole{ending}")), "{ending}");
    }
}

#[test]
fn a_turntable_that_is_run_again_goes_on_without_a_checkpoint_being_named() {
    let sandbox = sandbox();
    sandbox.run(&render("--turntable 4 -o whole.png"));
    let mut job = job(&sandbox);
    job.set_plan(Plan { frames: Some(4), ..job.plan() }).unwrap();
    let options = RunOptions::new([sandbox.path("spin.png")]);
    assert!(on_one_thread(|| job.run(&options, &Interrupter::after(2))).unwrap().stop.is_some());
    assert!(job.run(&options, &()).unwrap().work.samples <= 2 * 37 * 21 * 8);
    assert!(sandbox.read("spin.png") == sandbox.read("whole.png"));
}

#[test]
fn a_shard_replaces_no_file_but_an_earlier_state_of_its_own_part() {
    let sandbox = sandbox();
    sandbox.run(&render("--shard 0/2 -o part"));
    sandbox.write("notes", "not a part");
    let part = sandbox.read("part");
    for flags in ["--shard 0/2 --samples 1 -o part", "--shard 1/2 -o part", "--shard 0/2 -o notes"] {
        sandbox.expect(2, &render(flags));
    }
    assert!(sandbox.read("part") == part && sandbox.read("notes") == b"not a part");
}

#[test]
fn a_job_casts_rays_and_inspects_pixels() {
    let sandbox = sandbox();
    let mut job = job(&sandbox);
    let down = Ray::new(Vec3::new(1.5, 5.0, 1.25), Vec3::NEG_Y);
    let hits = job.world().cast(Query::Closest, &[down]);
    assert!((hits[0].t - 5.0).abs() < 1e-4, "{hits:?}");

    job.set_settings(Settings { samples: 1, seed: 3, ..job.settings() }).unwrap();
    let paths = job.inspect(UVec2::new(18, 10), 1).unwrap();
    assert_eq!(paths[0].radiance, job.render().unwrap().pixels[10 * 37 + 18].truncate());
}
