//! `pbr` with more than two layers. From the top: the coat, the sheen, the specular layer with its film, and the base.

use super::albedo::{ANGLES, Albedo, typical_cosines};
use super::boundary::flip_z;
use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints, rescale};
use super::diffuse::{cosine_pdf, sample_cosine};
use super::finish::{self, FinishLanes, Retroreflection};
use super::glossy::{GlossyLobe, Reflection};
use super::microfacets::{LEAST_ALPHA, Microfacets, alphas};
use super::overlay::{Base, Overlay};
use super::pbr::{self, SpecularLayer};
use super::thin_film::ThinFilm;
use crate::math::Vectors;
use crate::math::lanes::{Floats, saturate};
use crate::math::record::record;
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(super) const FLAGS: BsdfFlags = BsdfFlags::GLOSSY;

pub(super) fn shades(material: &Material) -> bool {
    matches!(&material.surface, Surface::Pbr(pbr) if pbr.has_further_layers())
}

record! {
    struct Translucency / TranslucencyLanes {
        color: Vec3,
        share: f32,
    }
}

fn translucency(material: &Material, point: &MeshPoint) -> Translucency {
    let Surface::Pbr(pbr) = &material.surface else { return Translucency::default() };
    let site = point.uv();
    let share = pbr.diffuse_transmission.at(site).min(1.0);
    Translucency { color: pbr.diffuse_transmission_color.at(site), share, ..Default::default() }
}

pub(crate) struct FullPbr<S: Simd>(Box<Layers<S>>);

struct Layers<S: Simd> {
    overlay: Overlay<S>,
    specular: GlossyLobe<S>,
    /// Absent if no lane has one.
    film: Option<FilmLayer<S>>,
    retroreflection: Retroreflection<S>,
    /// Of the diffuse lobes above and below the surface.
    reflectance: Vectors<S>,
    transmittance: Vectors<S>,
    /// The chances of the three lobes, among the samples that the overlay leaves.
    specular_pmf: Floats<S>,
    reflection_pmf: Floats<S>,
    transmission_pmf: Floats<S>,
}

impl<S: Simd> Bxdf<S> for FullPbr<S> {
    #[inline(always)]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        Self::over(context, points, Base::Opaque)
    }

    #[inline(never)]
    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let layers = &*self.0;
        let mut specular = layers.eval_specular(wi);
        if let Some(turned) = layers.retroreflection.turned(wi) {
            specular = layers.retroreflection.blend(wi, specular, layers.eval_specular(turned));
        }
        let above = cosine_pdf(wi);
        let below = cosine_pdf(flip_z(wi));
        let value = specular.value + layers.reflectance * above + layers.transmittance * below;
        let pdf = specular.pdf * layers.specular_pmf + above * layers.reflection_pmf + below * layers.transmission_pmf;
        layers.overlay.eval(wi, BsdfEval { value, pdf })
    }

    #[inline(never)]
    #[simd]
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let layers = &*self.0;
        let u_base = layers.overlay.left_to_base(u_lobe);
        let is_specular = u_base.simd_lt(layers.specular_pmf);
        let is_transmitted = u_base.simd_ge(1.0 - layers.transmission_pmf);

        let u_turn = rescale(u_base, Floats::splat(u_base.simd, 0.0), layers.specular_pmf);
        let specular_wi = layers.retroreflection.sample(layers.specular.facets.sample_reflection(u), u_turn);
        let above = sample_cosine(u);
        let wi = Vectors::select(is_specular, specular_wi, Vectors::select(is_transmitted, flip_z(above), above));
        let base = BsdfSample::unweighed(wi, !is_specular | wi.z.simd_gt(0.0));

        let mut sample = layers.overlay.sample(u_lobe, u, base);
        // One layer's failure may lie in another's lobe. A guide, which keeps only the direction, must not count it.
        sample.wi = Vectors::select(sample.pdf.simd_gt(0.0), sample.wi, -layers.specular.facets.wo);
        sample.weighed(self.eval(sample.wi))
    }

    #[inline(always)]
    fn diffuse_share(&self) -> Option<Floats<S>> {
        Some(self.0.overlay.base_pmf * self.0.reflection_pmf)
    }
}

impl<S: Simd> FullPbr<S> {
    /// Shares the light out from the specular layer down.
    #[inline(never)]
    #[simd]
    pub(super) fn over(context: &BsdfContext<S>, points: &impl MaterialPoints, base: Base<S>) -> Self {
        let parameters = points.gather(context.simd, pbr::parameters);
        let finish: FinishLanes<S> = points.gather(context.simd, finish::parameters);
        let [alpha_x, alpha_y] = alphas(parameters.roughness, finish.anisotropy);
        let facets = Microfacets::anisotropic(context.wo, [alpha_x.max(LEAST_ALPHA), alpha_y]);
        let albedo = Albedo::of_anisotropic(&facets, finish.anisotropy);
        let SpecularLayer { lobe, mut passed } = SpecularLayer::new(facets, &albedo, context.color, &parameters);
        let mut specular_albedo = lobe.albedo(&albedo);

        let mut film = None;
        if let Some(thin_film) = finish.film() {
            let cosines = typical_cosines((0.5 * (alpha_x + alpha_y)).sqrt(), context.wo.z);
            let layer = film.insert(FilmLayer::new(thin_film, &albedo, cosines, context.color, &parameters));
            specular_albedo = layer.film.blend(specular_albedo, layer.albedo);
            passed = layer.film.blend(Vectors::grey(passed), Vectors::grey(layer.passed)).x;
        }

        let mut reflectance = context.color * passed;
        let mut transmittance = Vectors::splat(context.simd, Vec3::ZERO);
        if matches!(base, Base::Translucent) {
            let TranslucencyLanes { color, share } = points.gather(context.simd, translucency);
            reflectance = reflectance * (1.0 - share);
            transmittance = color * (passed * share);
        }

        // Each lobe is sampled by the light that it scatters.
        let total =
            (specular_albedo.max_element() + reflectance.max_element() + transmittance.max_element()).max(1e-12);
        Self(Box::new(Layers {
            overlay: Overlay::new(context, points, base, total),
            specular: lobe,
            film,
            retroreflection: finish.retroreflection(),
            reflectance,
            transmittance,
            specular_pmf: specular_albedo.max_element() / total,
            reflection_pmf: reflectance.max_element() / total,
            transmission_pmf: transmittance.max_element() / total,
        }))
    }
}

impl<S: Simd> Layers<S> {
    #[inline(never)]
    #[simd]
    fn eval_specular(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let reflection = Reflection::new(&self.specular.facets, wi);
        let mut fresnel = self.specular.fresnel(reflection.cos_wm);
        if let Some(layer) = &self.film {
            fresnel = layer.film.blend(fresnel, layer.fresnel(reflection.cos_wm));
        }
        reflection.times(fresnel)
    }
}

/// The specular layer where the film covers it.
struct FilmLayer<S: Simd> {
    film: ThinFilm<S>,
    /// What the dielectric and the metal under the film reflect head on.
    f0s: [Vectors<S>; 2],
    /// Their shares of the surface, with the light that they get back from multiple scattering.
    scales: [Vectors<S>; 2],
    albedo: Vectors<S>,
    /// The share of the light that reaches the base.
    passed: Floats<S>,
}

impl<S: Simd> FilmLayer<S> {
    #[inline(always)]
    fn new(
        film: ThinFilm<S>,
        albedo: &Albedo<S>,
        cosines: [Floats<S>; ANGLES],
        color: Vectors<S>,
        parameters: &pbr::ParameterLanes<S>,
    ) -> Self {
        let white = Vectors::splat(color.x.simd, Vec3::ONE);
        let metallic = saturate(parameters.metallic);
        let f0s = [parameters.dielectric_f0 * saturate(parameters.specular), color];

        let mut means = [Vectors::splat(color.x.simd, Vec3::ZERO); 2];
        for ((mean, f0), is_present) in means.iter_mut().zip(f0s).zip([metallic.simd_lt(1.0), metallic.simd_gt(0.0)]) {
            for cos_wm in if is_present.any_true() { &cosines[..] } else { &[] } {
                *mean = *mean + film.reflectance(*cos_wm, f0) * Floats::splat(color.x.simd, 1.0 / ANGLES as f32);
            }
        }
        let [dielectric, metal] = means;
        let multiple_scattering = 1.0 / albedo.total - 1.0;
        let dielectric_scale = (white + dielectric * multiple_scattering) * (1.0 - metallic);
        let metal_scale = (white + metal * multiple_scattering) * metallic;
        let dielectric_albedo = dielectric * dielectric_scale * albedo.total;
        Self {
            film,
            f0s,
            scales: [dielectric_scale, metal_scale],
            albedo: dielectric_albedo + metal * metal_scale * albedo.total,
            passed: (1.0 - metallic - dielectric_albedo.max_element()).max(0.0),
        }
    }

    #[inline(always)]
    fn fresnel(&self, cos_wm: Floats<S>) -> Vectors<S> {
        let mut sum = Vectors::splat(cos_wm.simd, Vec3::ZERO);
        for (f0, scale) in self.f0s.iter().zip(&self.scales) {
            let is_present = scale.x.simd_gt(0.0);
            if is_present.any_true() {
                sum = Vectors::select(is_present, sum + self.film.reflectance(cos_wm, *f0) * *scale, sum);
            }
        }
        sum
    }
}
