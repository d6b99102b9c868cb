//! Each BSDF against its own pdf, and against the conservation of energy.

use super::{Bsdf, BsdfContext, BsdfKind, MaterialPoints};
use crate::math::lanes::{Floats, LANES, Mask};
use crate::math::{Isa, Vectors, with_simd};
use crate::mesh::Mesh;
use crate::render::mesh_point::MeshPoint;
use crate::render::sampling::chi_square::assert_directions_fit;
use crate::scene::{Glass, Material, Pbr, Surface};
use fearless_simd::prelude::*;
use glam::Vec3;

/// A white material, seen from one of its sides.
struct Case {
    kind: BsdfKind,
    material: Material,
    is_front: bool,
    mesh: Mesh,
}

impl Case {
    fn new(kind: BsdfKind, surface: Surface) -> Self {
        let material = Material::new(surface, Vec3::ONE);
        let mesh = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]);
        Self { kind, material, is_front: true, mesh }
    }

    fn bsdf<S: Simd>(&self, simd: S, cos_theta: f32) -> Bsdf<S> {
        let context = BsdfContext {
            simd,
            wo: Vectors::splat(simd, Vec3::new((1.0 - cos_theta * cos_theta).sqrt(), 0.0, cos_theta)),
            color: Vectors::splat(simd, self.material.color.value),
            eta: Floats::splat(simd, if self.is_front { 1.5 } else { 1.0 / 1.5 }),
            is_interface: Mask::splat(simd, true),
        };
        Bsdf::new(self.kind, &context, self)
    }
}

impl MaterialPoints for Case {
    fn material(&self, _lane: usize) -> &Material {
        &self.material
    }

    fn point(&self, _lane: usize) -> MeshPoint<'_> {
        MeshPoint::new(&self.mesh, 0, 0.25, 0.25)
    }
}

fn glass(roughness: f32) -> Surface {
    Surface::Glass(Glass { roughness, ..Glass::default() })
}

fn pbr(roughness: f32, metallic: f32, coat: f32, coat_roughness: f32) -> Surface {
    Surface::Pbr(Box::new(Pbr {
        roughness: roughness.into(),
        metallic: metallic.into(),
        coat: coat.into(),
        coat_roughness: coat_roughness.into(),
        ..Pbr::default()
    }))
}

/// Each is held against its pdf, and must reflect no more than it gets.
fn rough_cases() -> Vec<(&'static str, Case)> {
    vec![
        ("diffuse", Case::new(BsdfKind::Diffuse, Surface::Diffuse)),
        ("metal", Case::new(BsdfKind::Conductor, Surface::Metal { roughness: 0.5 })),
        ("into glass", Case::new(BsdfKind::Dielectric, glass(0.7))),
        ("out of glass", Case { is_front: false, ..Case::new(BsdfKind::Dielectric, glass(0.7)) }),
        ("thin glass", Case::new(BsdfKind::Dielectric, pbr(0.6, 0.0, 0.0, 0.0))),
        ("plastic", Case::new(BsdfKind::Layered, pbr(0.4, 0.0, 0.0, 0.0))),
        ("coated half metal", Case::new(BsdfKind::Layered, pbr(0.8, 0.5, 1.0, 0.4))),
    ]
}

fn check_samples<S: Simd>(simd: S, name: &str, bsdf: &Bsdf<S>) {
    let sample = |[u_lobe, u0, u1]: [Floats<S>; 3]| {
        let sample = bsdf.sample(u_lobe, [u0, u1]);
        let eval = bsdf.eval(sample.wi);
        for lane in (0..LANES).filter(|&lane| sample.weight.x[lane] > 0.01) {
            let pdf = sample.pdf[lane];
            let value = sample.weight.x[lane] * pdf;
            assert!((eval.pdf[lane] - pdf).abs() < 0.02 * pdf + 1e-3, "{name}: pdfs differ");
            assert!((eval.value.x[lane] - value).abs() < 0.02 * value + 1e-3, "{name}: values differ");
        }
        sample.wi.only(sample.weight.x.simd_gt(0.0))
    };
    assert_directions_fit(simd, name, &sample, &|wi| bsdf.eval(wi).pdf);
    assert!(albedo(simd, bsdf) < 1.02, "{name}: makes light");
}

#[test]
fn samples_follow_their_pdfs_and_values() {
    for (name, case) in rough_cases() {
        for cos_theta in [0.8, 0.3] {
            with_simd!(Isa::Baseline, simd => check_samples(simd, name, &case.bsdf(simd, cos_theta)));
        }
    }
}

#[test]
fn every_kind_of_bsdf_has_a_case() {
    let cases = rough_cases();
    let scatters = |kind: &BsdfKind| !matches!(kind, BsdfKind::Absorber);
    for kind in BsdfKind::ALL.into_iter().filter(scatters) {
        assert!(cases.iter().any(|(_, case)| case.kind as usize == kind as usize), "add {kind:?} to `rough_cases`");
    }
}

fn albedo<S: Simd>(simd: S, bsdf: &Bsdf<S>) -> f32 {
    const BLOCKS: usize = 1024;
    let mut rng = fastrand::Rng::with_seed(6);
    let mut random = || Floats::from_fn(simd, |_| rng.f32());
    let mut sum = 0.0;
    for _ in 0..BLOCKS {
        let sample = bsdf.sample(random(), [random(), random()]);
        sum += (sample.weight.x * sample.eta_scale).reduce_sum();
    }
    sum / (BLOCKS * LANES) as f32
}

fn albedo_of(surface: Surface, cos_theta: f32) -> f32 {
    let case = Case::new(BsdfKind::of(&Material::new(surface.clone(), Vec3::ONE)), surface);
    with_simd!(Isa::Baseline, simd => albedo(simd, &case.bsdf(simd, cos_theta)))
}

#[test]
fn a_frosted_thin_wall_loses_no_light() {
    for cos_theta in [1.0, 0.5, 0.1] {
        for roughness in [0.3, 1.0] {
            let case = Case::new(BsdfKind::Dielectric, pbr(roughness, 0.0, 0.0, 0.0));
            let found = with_simd!(Isa::Baseline, simd => albedo(simd, &case.bsdf(simd, cos_theta)));
            assert!((found - 1.0).abs() < 0.02, "{found} at {cos_theta}, {roughness}");
        }
    }
}

#[test]
fn the_absorber_reflects_nothing() {
    let case = Case::new(BsdfKind::Absorber, Surface::Diffuse);
    assert_eq!(with_simd!(Isa::Baseline, simd => albedo(simd, &case.bsdf(simd, 0.8))), 0.0);
}

#[test]
fn white_pbr_reflects_all_light_and_nothing_reflects_more() {
    for cos_theta in [1.0, 0.5, 0.1] {
        for roughness in [0.0, 0.2, 0.5, 1.0] {
            for (metallic, coat) in [(0.0, 0.0), (1.0, 0.0), (0.5, 1.0)] {
                let found = albedo_of(pbr(roughness, metallic, coat, 0.1), cos_theta);
                assert!((found - 1.0).abs() < 0.02, "{found} at {cos_theta}, {roughness}, {metallic}, {coat}");
            }
            let least = if roughness == 0.0 { 0.999 } else { 0.25 };
            for surface in [Surface::Metal { roughness }, glass(roughness)] {
                let found = albedo_of(surface, cos_theta);
                assert!(found > least && found < 1.001, "{found} at {cos_theta}, {roughness}");
            }
        }
    }
}
