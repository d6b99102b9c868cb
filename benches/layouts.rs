//! The array layouts, on arrays far larger than the caches, under each way of reading them.

use criterion::{Criterion, Throughput};
use fastrand::Rng;
use raywright::glam::{UVec2, UVec3, Vec3, uvec2, uvec3};
use raywright::math::tiled::{Bricks, Hilbert, Layout, Morton, RowMajor, Tiled, Tiles};
use std::time::Duration;

/// No power of two, whose columns would all fall into one set of the cache.
const SIDE: u32 = 6000;
const CUBE_SIDE: u32 = 300;
const READS: usize = 1 << 22;

/// Points in the order in which they are read, by the name of the pattern.
type Patterns<P> = [(&'static str, Vec<P>); 4];

fn plane_patterns(rng: &mut Rng) -> Patterns<UVec2> {
    let line = |index: usize| uvec2(index as u32 % SIDE, index as u32 / SIDE);
    let mut anywhere = || uvec2(rng.u32(..SIDE - 1), rng.u32(..SIDE - 1));
    let bilinear = |corner: UVec2| [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| corner + step);
    [
        ("rows", (0..READS).map(line).collect()),
        ("columns", (0..READS).map(line).map(|point| uvec2(point.y, point.x)).collect()),
        ("neighbourhoods", (0..READS / 4).flat_map(|_| bilinear(anywhere())).collect()),
        ("random", (0..READS).map(|_| anywhere()).collect()),
    ]
}

/// In space, the neighbourhoods are short walks in a straight line, as of rays through a grid.
fn space_patterns(rng: &mut Rng) -> Patterns<UVec3> {
    let side = CUBE_SIDE;
    let line = |index: usize| uvec3(index as u32 % side, index as u32 / side % side, index as u32 / side / side);
    let mut unit = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
    let walk = |start: Vec3, step: Vec3| (0..32).map(move |index| (start + step * index as f32).as_uvec3());
    [
        ("rows", (0..READS).map(line).collect()),
        ("columns", (0..READS).map(line).map(|point| uvec3(point.z, point.y, point.x)).collect()),
        (
            "neighbourhoods",
            (0..READS / 32).flat_map(|_| walk(unit() * (side - 40) as f32 + 20.0, unit() - 0.5)).collect(),
        ),
        ("random", (0..READS).map(|_| (unit() * (side - 1) as f32).as_uvec3()).collect()),
    ]
}

/// The plain layout in three dimensions, to hold [`Bricks`] against.
struct Slices(UVec3);

impl Layout for Slices {
    type Point = UVec3;

    fn new(size: UVec3) -> Self {
        Self(size)
    }

    fn places(&self) -> usize {
        self.0.element_product() as usize
    }

    fn place(&self, point: UVec3) -> usize {
        ((point.z * self.0.y + point.y) * self.0.x + point.x) as usize
    }
}

fn measure<L: Layout>(criterion: &mut Criterion, name: &str, size: L::Point, patterns: &Patterns<L::Point>) {
    let array = Tiled::<u32, L>::new(size, 1);
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(READS as u64));
    for (pattern, points) in patterns {
        group
            .bench_function(*pattern, |bencher| bencher.iter(|| points.iter().map(|&point| array[point]).sum::<u32>()));
    }
}

fn main() {
    let time = Duration::from_millis(500);
    let criterion =
        &mut Criterion::default().sample_size(10).warm_up_time(time / 5).measurement_time(time).configure_from_args();
    let mut rng = Rng::with_seed(1);
    let size = UVec2::splat(SIDE);
    let patterns = plane_patterns(&mut rng);
    measure::<RowMajor>(criterion, "row-major", size, &patterns);
    measure::<Tiles<4>>(criterion, "tiles-4", size, &patterns);
    measure::<Tiles<32>>(criterion, "tiles-32", size, &patterns);
    measure::<Morton>(criterion, "morton", size, &patterns);
    measure::<Hilbert>(criterion, "hilbert", size, &patterns);
    let size = UVec3::splat(CUBE_SIDE);
    let patterns = space_patterns(&mut rng);
    measure::<Slices>(criterion, "3d-row-major", size, &patterns);
    measure::<Bricks>(criterion, "3d-bricks", size, &patterns);
    criterion.final_summary();
}
