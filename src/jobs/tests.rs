//! Values that make no sense give errors or harmless results, and never a panic.

use super::heatmap::{Heatmap, Measure};
use super::*;
use crate::ErrorKind;
use crate::math::Isa;
use crate::render::{Channels, Film, Renderer};
use crate::scene::{Camera, Scene, Settings, Sky, World};
use glam::{DVec3, UVec2, Vec3};
use std::ops::ControlFlow::Continue;

fn scene() -> Scene {
    Scene {
        settings: Settings { size: UVec2::new(20, 10), samples: 2, ..Settings::default() },
        camera: Some(Camera::looking(DVec3::Z, DVec3::ZERO)),
        environment: Some(Sky::Color(Vec3::ONE).into()),
        ..Scene::default()
    }
}

fn bad_crops() -> [Crop; 4] {
    [
        Crop { x: 20, y: 0, width: 1, height: 1 },
        Crop { x: 0, y: 5, width: 1, height: 6 },
        Crop { x: 0, y: 0, width: 0, height: 1 },
        Crop { x: 1, y: u32::MAX, width: u32::MAX, height: 2 },
    ]
}

#[test]
fn a_bad_plan_is_refused_and_leaves_a_job_as_it_was() {
    let scene = scene();
    let good = Plan::new(&scene.settings);
    let mut plans = vec![
        Plan { shard: Some(Shard { index: 0, count: 0 }), ..good },
        Plan { shard: Some(Shard { index: 2, count: 2 }), ..good },
        Plan { shard: Some(Shard { index: 0, count: 2 }), frames: Some(2), ..good },
        Plan { frames: Some(0), ..good },
        Plan { frames: Some(u32::MAX), ..good },
        Plan { goal: Goal { samples: u32::MAX, noise: None }, ..good },
    ];
    for noise in [f32::NAN, f32::INFINITY, 0.0, -1.0] {
        plans.push(Plan { goal: Goal { samples: 2, noise: Some(noise) }, ..good });
    }
    for crop in bad_crops() {
        plans.push(Plan { crop: Some(crop), ..good });
    }

    let folder = tempfile::tempdir().unwrap();
    let mut job = RenderJob::new(scene.clone()).unwrap();
    let picture = job.render().unwrap();
    for plan in plans {
        let kind = plan.film(&scene.settings).unwrap_err().kind();
        assert!(matches!(kind, ErrorKind::Invalid | ErrorKind::Limit), "{plan:?}");
        assert!(Checkpoints::new(&scene, plan).save(&folder.path().join("c"), job.film(), 0).is_err(), "{plan:?}");
        assert!(job.set_plan(plan).is_err(), "{plan:?}");
        assert_eq!(job.plan(), good);
    }
    assert!(job.picture().unwrap() == picture);
}

#[test]
fn a_bad_view_is_refused_and_leaves_a_job_as_it_was() {
    let mut job = RenderJob::new(scene()).unwrap();
    let picture = job.render().unwrap();
    let first = job.camera();
    let settings = job.settings();
    assert!(job.set_camera(Camera { from: DVec3::NAN, ..first }).is_err());
    assert!(job.set_settings(Settings { size: UVec2::ZERO, ..settings }).is_err());
    assert!(job.set_settings(Settings { size: UVec2::MAX, ..settings }).is_err());
    assert!(job.set_settings(Settings { samples: 0, ..settings }).is_err());
    assert!(job.set_turntable(Turntable { first, axis: DVec3::Y, frames: 0 }).is_err());
    assert!(job.set_turntable(Turntable { first, axis: DVec3::NAN, frames: 2 }).is_err());
    assert!(job.inspect(settings.size, 1).is_err());
    assert_eq!(job.camera(), first);
    assert_eq!(job.settings(), settings);
    assert!(job.picture().unwrap() == picture);
}

#[test]
fn a_crop_outside_a_film_is_not_developed() {
    let settings = scene().settings;
    let film = Film::new(settings.size, Channels::default());
    for crop in bad_crops() {
        let plan = Plan { crop: Some(crop), ..Plan::new(&settings) };
        assert_eq!(plan.develop(&film, None, || false).unwrap_err().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn a_noise_goal_that_cannot_be_judged_gives_every_tile_all_samples() {
    let scene = scene();
    let world = World::new(&scene, Isa::default()).unwrap();
    let renderer = Renderer::new(&world).unwrap();
    for (variance, noise) in [(false, 0.5), (true, f32::NAN), (true, 0.0)] {
        let mut film = renderer.film(Channels { variance, ..Channels::default() });
        let goal = Goal { samples: 40, noise: Some(noise) };
        assert!(refine(&renderer, &mut film, goal, Pace::Gradual, |_| Continue(())).is_continue());
        assert!(goal.is_reached(&film));
        assert_eq!(film.samples(), 20 * 10 * 40);
    }
}

#[test]
fn a_film_of_another_size_or_plan_is_not_saved() {
    let scene = scene();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c");
    let plan = Plan::new(&scene.settings);
    let checkpoints = Checkpoints::new(&scene, plan);
    let smaller = Film::new(UVec2::ONE, Channels::default());
    let half = Plan { shard: Some(Shard { index: 0, count: 2 }), ..plan }.film(&scene.settings).unwrap();
    for film in [smaller, half] {
        assert_eq!(checkpoints.save(&path, &film, 0).unwrap_err().kind(), ErrorKind::Conflict);
    }
    assert!(checkpoints.save(&path, &plan.film(&scene.settings).unwrap(), 1).is_err());
    assert!(!path.exists());
}

#[test]
fn a_run_refuses_files_that_will_not_do_before_it_renders() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("a.png");
    let good = RunOptions::new([&picture]);
    let mut job = RenderJob::new(scene()).unwrap();
    for options in [
        RunOptions::new([&picture, &picture]),
        RunOptions::new([folder.path().join("a.txt")]),
        RunOptions { checkpoint: Some(picture.clone()), ..good.clone() },
        RunOptions { inputs: vec![picture.clone()], ..good.clone() },
        RunOptions { frames_per_second: 0, ..good },
    ] {
        assert_ne!(job.run(&options, &()).unwrap_err().kind(), ErrorKind::Other, "{options:?}");
    }
    job.set_plan(Plan { frames: Some(2), ..job.plan() }).unwrap();
    assert_eq!(job.run(&RunOptions::default(), &()).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(job.film().samples(), 0);
}

#[test]
fn a_turntable_without_frames_stands_still() {
    let first = Camera::looking(DVec3::Z, DVec3::ZERO);
    assert_eq!(Turntable { first, axis: DVec3::Y, frames: 0 }.camera(0), first);
}

#[test]
fn a_heat_map_without_its_counts_is_empty() {
    let map = Heatmap { measure: Measure::Steps, size: UVec2::MAX, counts: vec![1] };
    assert!(map.picture(None).pixels.is_empty());
}
