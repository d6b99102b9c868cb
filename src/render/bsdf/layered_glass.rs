//! Glass with the layers of `pbr`: a tinted or weakened reflection, the finishes of its specular layer, sheen and coat.

use super::albedo::Albedo;
use super::boundary::Boundary;
use super::bxdf::{BsdfContext, BsdfEval, BsdfSample, MaterialPoints};
use super::finish::{self, FinishLanes, Retroreflection};
use super::fresnel::{FresnelDielectric, f0_of};
use super::microfacets::{Microfacets, alphas};
use super::overlay::{Base, Overlay};
use super::thin_film::ThinFilm;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, only, saturate};
use crate::math::record::record;
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Pbr, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

/// Whether the glass of a material is more than a bare boundary.
#[inline(always)]
pub(super) fn is_needed(pbr: &Pbr) -> bool {
    let is_weakened = pbr.specular != 1.0 || pbr.specular_texture.is_some();
    let is_tinted = pbr.specular_color.value != Vec3::ONE || pbr.specular_color.texture.is_some();
    is_weakened || is_tinted || pbr.has_further_layers()
}

record! {
    struct Specular / SpecularLanes {
        color: Vec3,
        strength: f32,
    }
}

fn specular(material: &Material, point: &MeshPoint) -> Specular {
    let Surface::Pbr(pbr) = &material.surface else { return Specular::default() };
    let site = point.uv();
    Specular { color: pbr.specular_color.at(site), strength: pbr.specular_at(site).min(1.0), ..Default::default() }
}

pub(super) struct LayeredGlass<S: Simd> {
    /// The lanes that it stands for.
    pub lanes: Mask<S>,
    /// Whether all of those scatter only in single directions.
    pub is_delta: bool,
    overlay: Overlay<S>,
    boundary: Boundary<S>,
    /// What a microfacet reflects head on, but for the film.
    f0: Vectors<S>,
    /// What it reflects at a grazing angle.
    f90: Floats<S>,
    film: Option<ThinFilm<S>>,
    retroreflection: Retroreflection<S>,
}

impl<S: Simd> LayeredGlass<S> {
    #[inline(never)]
    #[simd]
    pub fn new(
        context: &BsdfContext<S>,
        points: &impl MaterialPoints,
        bare: Boundary<S>,
        shows_roughness: Mask<S>,
        lanes: Mask<S>,
    ) -> Box<Self> {
        let one = Floats::splat(context.simd, 1.0);
        let finish: FinishLanes<S> = points.gather(context.simd, finish::parameters);
        let anisotropy = only(shows_roughness, finish.anisotropy);
        let facets = Microfacets::anisotropic(context.wo, alphas(bare.facets.alpha.sqrt(), anisotropy));
        let is_frosted_wall = bare.is_thin & !facets.is_delta();
        let multiple_scattering = is_frosted_wall.select(1.0 / Albedo::of_anisotropic(&facets, anisotropy).total, one);

        let SpecularLanes { color, strength } = points.gather(context.simd, specular);
        let f0 = color * f0_of(bare.eta);
        let overlay = Overlay::new(context, points, Base::Glass { is_covered: bare.is_thin | context.is_front }, one);
        Box::new(Self {
            lanes,
            is_delta: (facets.is_delta() & overlay.is_delta() | !lanes).all_true(),
            overlay,
            boundary: Boundary { facets, multiple_scattering, ..bare },
            f0: Vectors::new(saturate(f0.x), saturate(f0.y), saturate(f0.z)) * strength,
            f90: strength,
            film: finish.film(),
            retroreflection: finish.retroreflection(),
        })
    }

    #[inline(never)]
    #[simd]
    pub fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let mut base = self.eval_boundary(wi);
        if let Some(turned) = self.retroreflection.turned(wi) {
            base = self.retroreflection.blend(wi, base, self.eval_boundary(turned));
        }
        self.overlay.eval(wi, base)
    }

    #[inline(never)]
    #[simd]
    pub fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let wm = self.boundary.facets.sample_wm(u);
        let (fresnel, hue) = self.fresnel(wm);
        let u_base = self.overlay.left_to_base(u_lobe);
        let mut base = self.boundary.scatter(wm, &fresnel, u_base);
        let is_reflected = u_base.simd_lt(fresnel.reflectance);
        let reflected = self.retroreflection.sample(base.wi, u_base / fresnel.reflectance);
        base.wi = Vectors::select(is_reflected, reflected, base.wi);
        base.weight = Vectors::select(is_reflected, base.weight * hue, base.weight);

        let sample = self.overlay.sample(u_lobe, u, base);
        sample.weighed(self.eval(sample.wi))
    }

    /// The share of the light that goes through in a single direction, before the tint.
    #[inline(never)]
    #[simd]
    pub fn delta_transmittance(&self, simd: S) -> Floats<S> {
        let (fresnel, _) = self.fresnel(Vectors::splat(simd, Vec3::Z));
        only(self.boundary.facets.is_delta(), self.overlay.passed * (1.0 - fresnel.reflectance))
    }

    #[inline(never)]
    #[simd]
    fn eval_boundary(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let wm = self.boundary.half_vector(wi);
        let (fresnel, hue) = self.fresnel(wm);
        let is_transmitted = wi.z.simd_lt(0.0);
        let BsdfSample { weight, pdf, .. } = self.boundary.weigh(wm, wi, is_transmitted, fresnel.reflectance);
        BsdfEval { value: Vectors::select(is_transmitted, weight, weight * hue) * pdf, pdf }
    }

    /// A microfacet's reflectance in its strongest channel, which is what transmission loses in all of them
    /// (KHR_materials_specular), and each channel's ratio to that.
    #[inline(never)]
    #[simd]
    fn fresnel(&self, wm: Vectors<S>) -> (FresnelDielectric<S>, Vectors<S>) {
        let eta = self.boundary.eta;
        let bare = self.boundary.fresnel(wm);
        // Fresnel's exact curve, with its ends moved.
        let bare_f0 = f0_of(eta);
        let rise = (bare.reflectance - bare_f0) / (1.0 - bare_f0).max(1e-6);
        let mut color = self.f0.lerp(Vectors::grey(self.f90), rise);
        let is_inside = eta.simd_lt(1.0);
        if let Some(film) = &self.film {
            let cos_outside = is_inside.select(bare.cos_theta_t, wm.dot(self.boundary.facets.wo));
            color = film.blend(color, film.reflectance(cos_outside, self.f0));
        }
        let color = Vectors::new(saturate(color.x), saturate(color.y), saturate(color.z));
        let is_total = is_inside & bare.cos_theta_t.simd_eq(0.0);
        let color = Vectors::select(is_total, Vectors::splat(eta.simd, Vec3::ONE), color);
        let reflectance = color.max_element();
        (FresnelDielectric { reflectance, ..bare }, color * (1.0 / reflectance.max(1e-20)))
    }
}
