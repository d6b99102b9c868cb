//! Runs a BSDF on plain vectors, so that the tests need not be generic.

use crate::math::lanes::{Floats, Ints, LANES, Mask};
use crate::math::{Isa, Vectors, with_simd};
use crate::mesh::Mesh;
use crate::render::bsdf::{Bsdf, BsdfContext, BsdfKind, BsdfSample, MaterialPoints};
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Distribution, Material, Pbr, Surface};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

/// A material, and how it is met.
#[derive(Clone, Debug)]
pub struct Case {
    pub kind: BsdfKind,
    pub material: Material,
    pub is_front: bool,
    pub coat_normal: Option<Vec3>,
}

impl Case {
    /// White, and seen from the front.
    pub fn new(surface: Surface) -> Self {
        let material = Material::new(surface, Vec3::ONE);
        Self { kind: BsdfKind::of(&material), material, is_front: true, coat_normal: None }
    }

    pub fn pbr(pbr: Pbr) -> Self {
        Self::new(Surface::Pbr(Box::new(pbr)))
    }

    /// The glass of a thin wall.
    pub fn wall(pbr: Pbr) -> Self {
        Self { kind: BsdfKind::Dielectric, ..Self::pbr(Pbr { transmission: 1.0.into(), ..pbr }) }
    }

    /// The glass of a solid with an index of 1.5.
    pub fn solid(pbr: Pbr) -> Self {
        Self::wall(Pbr { volume: Some(Vec3::ZERO), ..pbr })
    }

    pub fn colored(mut self, color: Vec3) -> Self {
        self.material.color = color.into();
        self
    }

    pub fn beckmann(mut self) -> Self {
        self.material.distribution = Distribution::Beckmann;
        self
    }

    pub fn inside(self) -> Self {
        Self { is_front: false, ..self }
    }

    pub fn seen_from(&self, wo: Vec3) -> Box<dyn Shaded> {
        shade(Isa::Baseline, [self; LANES], [wo; LANES])
    }

    /// The BSDF times the cosine of `wi`.
    pub fn value(&self, wo: Vec3, wi: Vec3) -> Vec3 {
        self.seen_from(wo).eval([wi; LANES])[0].value
    }

    pub fn samples(&self, wo: Vec3) -> Vec<Scattering> {
        const BLOCKS: usize = 512;
        let bsdf = self.seen_from(wo);
        // Roberts's sequence, which has far less noise than random numbers.
        let point = |index: usize| {
            let along = |step: f64| ((0.5 + step * index as f64).fract() as f32).min(0.999_999);
            Vec3::new(along(0.819_172_513_4), along(0.671_043_606_7), along(0.549_700_477_9))
        };
        (0..BLOCKS).flat_map(|block| bsdf.sample(std::array::from_fn(|lane| point(block * LANES + lane)))).collect()
    }

    /// All that it scatters, to either side.
    pub fn albedo(&self, wo: Vec3) -> Vec3 {
        self.albedo_where(wo, |_| true)
    }

    pub fn albedo_where(&self, wo: Vec3, counts: impl Fn(Vec3) -> bool) -> Vec3 {
        let samples = self.samples(wo);
        let counted = samples.iter().filter(|sample| counts(sample.wi));
        counted.map(|sample| sample.value * sample.eta_scale).sum::<Vec3>() / samples.len() as f32
    }
}

/// A direction off both axes of anisotropy.
pub fn direction(cos_theta: f32) -> Vec3 {
    (Vec2::new(0.8, 0.6) * (1.0 - cos_theta * cos_theta).sqrt()).extend(cos_theta)
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f32, name: &str) {
    assert!(found.abs_diff_eq(expected, tolerance), "{name}: {found}, not {expected}");
}

/// One lane of an evaluation, or of a sample, whose `value` is its weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scattering {
    pub wi: Vec3,
    pub value: Vec3,
    pub pdf: f32,
    pub eta_scale: f32,
}

pub trait Shaded {
    fn eval(&self, wi: [Vec3; LANES]) -> [Scattering; LANES];
    /// The first number picks the lobe.
    fn sample(&self, u: [Vec3; LANES]) -> [Scattering; LANES];
    fn refract(&self) -> Option<[Scattering; LANES]>;
    fn is_delta(&self) -> bool;
    fn diffuse_share(&self) -> Option<f32>;
}

/// All cases are of the first one's kind.
pub fn shade(isa: Isa, cases: [&Case; LANES], wo: [Vec3; LANES]) -> Box<dyn Shaded> {
    let points = Points { cases, mesh: Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]) };
    with_simd!(isa, simd => points.shade(simd, wo))
}

struct Points<'a> {
    cases: [&'a Case; LANES],
    mesh: Mesh,
}

impl Points<'_> {
    fn shade<S: Simd>(&self, simd: S, wo: [Vec3; LANES]) -> Box<dyn Shaded> {
        let cases = self.cases;
        let has_coat_normal = cases.iter().any(|case| case.coat_normal.is_some());
        let coat_normal = Vectors::from_fn(simd, |lane| cases[lane].coat_normal.unwrap_or(Vec3::Z));
        let context = BsdfContext {
            simd,
            wo: Vectors::from_fn(simd, |lane| wo[lane]),
            color: Vectors::from_fn(simd, |lane| cases[lane].material.color.value),
            eta: Floats::from_fn(simd, |lane| if cases[lane].is_front { 1.5 } else { 1.0 / 1.5 }),
            is_interface: Mask::splat(simd, true),
            is_front: Ints::from_fn(simd, |lane| cases[lane].is_front.into()).simd_eq(1),
            coat_normal: has_coat_normal.then_some(coat_normal),
        };
        Box::new(OnLanes { simd, bsdf: Bsdf::new(cases[0].kind, &context, self) })
    }
}

impl MaterialPoints for Points<'_> {
    fn material(&self, lane: usize) -> &Material {
        &self.cases[lane].material
    }

    fn point(&self, _lane: usize) -> MeshPoint<'_> {
        MeshPoint::new(&self.mesh, 0, 0.25, 0.25)
    }
}

struct OnLanes<S: Simd> {
    simd: S,
    bsdf: Bsdf<S>,
}

impl<S: Simd> Shaded for OnLanes<S> {
    fn eval(&self, wi: [Vec3; LANES]) -> [Scattering; LANES] {
        let wi = Vectors::from_fn(self.simd, |lane| wi[lane]);
        let eval = self.bsdf.eval(wi);
        by_lane(&BsdfSample::reflected(wi, eval.value, eval.pdf))
    }

    fn sample(&self, u: [Vec3; LANES]) -> [Scattering; LANES] {
        let u = Vectors::from_fn(self.simd, |lane| u[lane]);
        by_lane(&self.bsdf.sample(u.x, [u.y, u.z]))
    }

    fn refract(&self) -> Option<[Scattering; LANES]> {
        if let Bsdf::Dielectric(glass) = &self.bsdf { Some(by_lane(&glass.refract())) } else { None }
    }

    fn is_delta(&self) -> bool {
        self.bsdf.is_delta()
    }

    fn diffuse_share(&self) -> Option<f32> {
        self.bsdf.diffuse_share().map(|shares| shares[0])
    }
}

fn by_lane<S: Simd>(sample: &BsdfSample<S>) -> [Scattering; LANES] {
    std::array::from_fn(|lane| Scattering {
        wi: sample.wi.lane(lane),
        value: sample.weight.lane(lane),
        pdf: sample.pdf[lane],
        eta_scale: sample.eta_scale[lane],
    })
}
