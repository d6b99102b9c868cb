//! Furnace tests: what white surfaces do with all the light from one direction.

use super::case::{Case, assert_near, direction};
use super::catalogue::*;
use crate::render::bsdf::BsdfKind;
use crate::scene::{Coating, Conductor, Iridescence, Pbr, Surface};
use glam::Vec3;

const COSINES: [f32; 3] = [1.0, 0.5, 0.1];
const ROUGHNESSES: [f32; 4] = [0.0, 0.2, 0.5, 1.0];

/// The strongest channel must be within the tolerance of 1.
#[track_caller]
fn assert_lossless(name: &str, tolerance: f32, case: impl Fn(f32) -> Case) {
    for roughness in ROUGHNESSES {
        for cos_theta in COSINES {
            let found = case(roughness).albedo(direction(cos_theta)).max_element();
            assert!((found - 1.0).abs() < tolerance, "{name}: {found} at {cos_theta}, with roughness {roughness}");
        }
    }
}

#[test]
fn nothing_makes_light() {
    for roughness in ROUGHNESSES {
        for (name, case) in catalogue(roughness) {
            for cos_theta in COSINES {
                let found = case.albedo(direction(cos_theta));
                assert!(found.is_finite() && found.max_element() < 1.02, "{name}: {found} at {cos_theta}, {roughness}");
            }
        }
    }
}

#[test]
fn the_absorber_reflects_nothing() {
    let case = Case::new(Surface::Invisible);
    assert!(matches!(case.kind, BsdfKind::Absorber));
    assert_eq!(case.albedo(direction(0.8)), Vec3::ZERO);
}

#[test]
fn white_pbr_scatters_all_light() {
    for metallic in [0.0, 1.0] {
        let base = |roughness| two_layers(roughness, metallic);
        assert_lossless("two layers", 0.02, |roughness| Case::pbr(base(roughness)));
        assert_lossless("coat", 0.02, |roughness| Case::pbr(coated(roughness, base(0.4))));
        assert_lossless("brushed", 0.03, |roughness| Case::pbr(Pbr { anisotropy: brushed(0.8), ..base(roughness) }));
        for (ior, thickness) in [(1.3, 400.0), (1.8, 300.0), (2.4, 700.0)] {
            let iridescence = || Iridescence { ior, ..film(thickness) };
            assert_lossless("film", 0.012, |roughness| {
                Case::pbr(Pbr { iridescence: iridescence(), ..base(roughness) })
            });
        }
        assert_lossless("sign", 0.02, |roughness| Case::pbr(Pbr { retroreflection: 0.6.into(), ..base(roughness) }));
        assert_lossless("leaf", 0.02, |roughness| {
            Case::pbr(Pbr { diffuse_transmission: 0.6.into(), ..base(roughness) })
        });
        assert_lossless("sheen", 0.03, |roughness| {
            Case::pbr(Pbr { sheen: Vec3::ONE.into(), sheen_roughness: roughness.into(), ..base(0.4) })
        });
    }
}

#[test]
fn a_thin_wall_loses_no_light() {
    let base = |roughness| two_layers(roughness, 0.0);
    assert_lossless("bare", 0.02, |roughness| Case::wall(base(roughness)));
    assert_lossless("coated", 0.02, |roughness| Case::wall(coated(roughness, base(roughness))).inside());
    assert_lossless("brushed", 0.03, |roughness| Case::wall(Pbr { anisotropy: brushed(0.5), ..base(roughness) }));
    assert_lossless("weakened", 0.02, |roughness| Case::wall(Pbr { specular: 0.3, ..base(roughness) }));
}

#[test]
fn clear_hair_and_the_surface_of_wax_lose_no_light() {
    assert_lossless("hair", 1e-3, |roughness| hair(roughness, 1.0 - roughness));
    assert_lossless("wax", 0.01, |roughness| wax(roughness, 1.4));
}

#[test]
fn polished_varnish_on_white_loses_no_light() {
    for ior in [1.0, 1.2, 1.5, 2.5, 4.0] {
        let coating = Coating { ior, ..varnish(0.0) };
        let mirror = conductor(Conductor { coating: Some(coating.clone()), ..Conductor::default() });
        for cos_theta in COSINES {
            assert_near(plastic(coating.clone()).albedo(direction(cos_theta)), Vec3::ONE, 0.01, "plastic");
            assert_near(mirror.albedo(direction(cos_theta)), Vec3::ONE, 1e-3, "mirror");
        }
    }
}

#[test]
fn microfacets_that_scatter_once_lose_light_only_when_rough() {
    for roughness in ROUGHNESSES {
        let least = if roughness == 0.0 { 0.999 } else { 0.25 };
        for case in [Case::new(Surface::Metal { roughness }), glass(roughness)] {
            for cos_theta in COSINES {
                let found = case.albedo(direction(cos_theta)).x;
                assert!(found > least && found < 1.001, "{found} at {cos_theta}, {roughness}");
            }
        }
    }
}
