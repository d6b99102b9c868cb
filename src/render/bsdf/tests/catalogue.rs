//! The materials that the tests share.

use super::case::Case;
use crate::render::bsdf::BsdfKind;
use crate::scene::{Anisotropy, Coating, Conductor, Glass, Hair, Iridescence, NamedMetal, Pbr, Subsurface, Surface};
use glam::Vec3;

pub fn glass(roughness: f32) -> Case {
    Case::new(Surface::Glass(Glass { roughness, ..Glass::default() }))
}

pub fn brushed(strength: f32) -> Anisotropy {
    Anisotropy { strength: strength.into(), ..Anisotropy::default() }
}

pub fn film(thickness: f32) -> Iridescence {
    Iridescence { strength: 1.0.into(), thickness: [thickness; 2], ..Iridescence::default() }
}

pub fn varnish(roughness: f32) -> Coating {
    Coating { roughness: roughness.into(), ..Coating::default() }
}

pub fn plastic(coating: Coating) -> Case {
    Case::new(Surface::CoatedDiffuse(Box::new(coating)))
}

pub fn gold(roughness: f32, anisotropy: f32, coating: Option<Coating>) -> Case {
    let ior = Some(NamedMetal::Gold.ior());
    conductor(Conductor { ior, roughness: roughness.into(), anisotropy: brushed(anisotropy), coating })
}

pub fn conductor(conductor: Conductor) -> Case {
    Case::new(Surface::Conductor(Box::new(conductor)))
}

pub fn hair(roughness: f32, radial_roughness: f32) -> Case {
    Case::new(Surface::Hair(Hair { roughness, radial_roughness, ..Hair::default() }))
}

pub fn wax(roughness: f32, ior: f32) -> Case {
    Case::new(Surface::Subsurface(Subsurface { roughness, ior, ..Subsurface::default() }))
}

pub fn two_layers(roughness: f32, metallic: f32) -> Pbr {
    Pbr { roughness: roughness.into(), metallic: metallic.into(), ..Pbr::default() }
}

pub fn coated(coat_roughness: f32, base: Pbr) -> Pbr {
    Pbr { coat: 1.0.into(), coat_roughness: coat_roughness.into(), ..base }
}

pub fn all_layers(roughness: f32, metallic: f32) -> Pbr {
    Pbr {
        specular: 0.8,
        specular_color: Vec3::new(2.0, 1.0, 0.5).into(),
        sheen: Vec3::new(0.6, 0.3, 0.1).into(),
        sheen_roughness: roughness.into(),
        anisotropy: brushed(0.6),
        iridescence: Iridescence { strength: 0.7.into(), ..film(400.0) },
        retroreflection: 0.3.into(),
        ..coated(roughness, two_layers(roughness, metallic))
    }
}

/// At least one of each kind that scatters.
pub fn catalogue(roughness: f32) -> Vec<(&'static str, Case)> {
    let tilted = |case: Case| Case { coat_normal: Some(Vec3::new(0.48, 0.36, 0.8)), ..case };
    let leaf = |base: Pbr| Case::pbr(Pbr { diffuse_transmission: 0.4.into(), ..base });
    let amber = Coating { absorption: Vec3::new(0.01, 0.1, 0.5), ..varnish(roughness) };
    let brown = Vec3::new(0.6, 0.3, 0.1);
    vec![
        ("diffuse", Case::new(Surface::Diffuse)),
        ("exit", Case { kind: BsdfKind::SubsurfaceExit, ..Case::new(Surface::Diffuse) }),
        ("metal", Case::new(Surface::Metal { roughness })),
        ("brushed gold", gold(roughness, 0.6, None)),
        ("polished plastic", plastic(varnish(0.0)).colored(brown)),
        ("amber plastic", plastic(amber.clone())),
        ("gold under polish", gold(roughness, 0.0, Some(varnish(0.0)))),
        ("gold under amber", gold(roughness, 0.5, Some(amber))),
        (
            "coated colour",
            conductor(Conductor { roughness: 0.7.into(), coating: Some(varnish(roughness)), ..Conductor::default() }),
        ),
        ("into glass", glass(roughness)),
        ("out of glass", glass(roughness).inside()),
        ("Beckmann's gold", gold(roughness, 0.6, None).beckmann()),
        ("Beckmann's plastic", plastic(varnish(roughness)).beckmann()),
        ("into Beckmann's glass", glass(roughness).beckmann()),
        ("out of Beckmann's glass", glass(roughness).beckmann().inside()),
        ("pane", Case::new(Surface::Glass(Glass { roughness, is_thin: true, ..Glass::default() }))),
        ("thin glass", Case::wall(two_layers(roughness, 0.0))),
        ("polished coat on glass", Case::wall(coated(0.0, two_layers(roughness, 0.0)))),
        ("layered wall", tilted(Case::wall(all_layers(roughness, 0.0)))),
        ("into layered glass", Case::solid(all_layers(roughness, 0.0))),
        ("out of layered glass", Case::solid(all_layers(roughness, 0.0)).inside()),
        ("hair", hair(roughness, roughness).colored(brown)),
        ("wax", wax(roughness, 1.4)),
        ("two layers", Case::pbr(two_layers(roughness, 0.3))),
        ("coated half metal", Case::pbr(coated(0.4, two_layers(roughness, 0.5)))),
        ("cloth", Case::pbr(Pbr { sheen: Vec3::ONE.into(), ..two_layers(roughness, 0.0) })),
        ("all layers", tilted(Case::pbr(all_layers(roughness, 0.5)).colored(brown))),
        ("leaf", leaf(two_layers(roughness, 0.0))),
        ("layered leaf", tilted(leaf(all_layers(roughness, 0.2)))),
    ]
}

#[test]
fn every_kind_of_bsdf_has_a_case() {
    let cases = catalogue(0.5);
    let scatters = |kind: &BsdfKind| !matches!(kind, BsdfKind::Absorber);
    for kind in BsdfKind::ALL.into_iter().filter(scatters) {
        assert!(cases.iter().any(|(_, case)| case.kind as usize == kind as usize), "add {kind:?} to `catalogue`");
    }
}
