//! Build and trace times of every acceleration structure, on the scenes that tell them apart.

use criterion::{Criterion, Throughput};
use raywright::accel::{Options, Query, Ray, Structure};
use raywright::formats::{LoadOptions, load};
use raywright::glam::Vec3;
use raywright::math::Isa;
use raywright::scene::{Geometry, Survey};
use std::path::Path;
use std::time::Duration;

const RAYS: usize = 1 << 15;

/// Rays in all directions from around the point that the camera looks at.
fn rays(survey: &Survey) -> Vec<Ray> {
    let camera = survey.scene().camera.expect("the example scenes have cameras");
    let center = (camera.at - survey.origin()).as_vec3();
    let radius = camera.at.distance(camera.from) as f32 / 4.0;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut point = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    (0..RAYS).map(|_| Ray::new(center + point() * radius, point())).collect()
}

fn main() -> raywright::Result<()> {
    let second = Duration::from_secs(1);
    let mut criterion =
        Criterion::default().sample_size(10).warm_up_time(second / 4).measurement_time(second).configure_from_args();
    for name in ["particles", "stadium", "hair"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("scenes/{name}.toml"));
        let scene = load(&path, &LoadOptions::default())?.scene;
        let survey = Survey::new(&scene)?;
        let geometry = Geometry::new(&survey)?;
        let rays = rays(&survey);
        for structure in Structure::ALL.into_iter().filter(|&structure| structure != Structure::None) {
            let build = || geometry.build(&Options { structure, ..Options::default() }, Isa::default()).unwrap();
            let mut group = criterion.benchmark_group(format!("{name}/{structure}"));
            group.bench_function("build", |bencher| bencher.iter(build));
            // Lazy, so that a filter on the command line skips the build too.
            let accelerator = std::cell::LazyCell::new(build);
            group.throughput(Throughput::Elements(RAYS as u64));
            for (label, query) in [("closest", Query::Closest), ("any", Query::Any)] {
                group.bench_function(label, |bencher| {
                    let accelerator = &*accelerator;
                    bencher.iter(|| accelerator.cast(query, &rays));
                });
            }
        }
    }
    criterion.final_summary();
    Ok(())
}
