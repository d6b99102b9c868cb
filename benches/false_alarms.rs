//! Measures how often `raywright test` fails on noise alone, and how surely it finds changes:
//!
//!     cargo bench --bench false_alarms -- RENDERS SCENE.toml [CHANGED.toml ...]
//!
//! The scene is rendered under that many seeds, and every pair is tested. Each changed scene is rendered under ten
//! further seeds, and each of those is tested against ten renders of the first.

use raywright::formats::reference::Reference;
use raywright::formats::{LoadOptions, load};
use raywright::jobs::regression::{Case, Mode, Options};
use raywright::picture::Estimate;
use raywright::picture::change::analyse;
use std::ops::Range;

const RATE: f64 = 1e-3;

fn renders(scene: &str, seeds: Range<u64>) -> Vec<Estimate> {
    let folder = tempfile::tempdir().unwrap();
    let render = |seed| {
        let reference = folder.path().join(format!("{seed}.exr"));
        let case = Case { name: scene.into(), scene: scene.into(), reference, false_alarm_rate: RATE };
        let entry = case.run(Options { mode: Mode::Update, ..Options::default() }, |case| {
            let mut loaded = load(&case.scene, &LoadOptions::default())?;
            loaded.scene.settings.seed = seed;
            Ok(loaded)
        });
        Reference::read(&case.reference).expect(&entry.summary).estimate
    };
    seeds.map(render).collect()
}

fn print_failures(scene: &str, pairs: Vec<(&Estimate, &Estimate)>) {
    let mut chances: Vec<_> = pairs.iter().map(|(a, b)| analyse(a, b, RATE).log10_chance).collect();
    chances.sort_by(f64::total_cmp);
    let failures = chances.partition_point(|&chance| chance < RATE.log10());
    let pairs = chances.len();
    let lowest = chances[0];
    let highest = chances[pairs - 1];
    println!("{scene}: {failures} of {pairs} pairs fail; log10 of the chance from {lowest:.1} to {highest:.1}");
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let [count, scene, changed @ ..] = &arguments[..] else {
        println!("usage: cargo bench --bench false_alarms -- RENDERS SCENE.toml [CHANGED.toml ...]");
        return;
    };
    let count = count.parse().expect("a number of renders");
    let pool = renders(scene, 0..count);
    let pairs = pool.iter().enumerate().flat_map(|(index, a)| pool[..index].iter().map(move |b| (a, b)));
    print_failures(scene, pairs.collect());
    for scene in changed {
        let results = renders(scene, count..count + 10);
        print_failures(scene, pool.iter().take(10).flat_map(|a| results.iter().map(move |b| (a, b))).collect());
    }
}
