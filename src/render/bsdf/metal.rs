//! What a smooth piece of metal reflects: by Schlick's term from a colour, or by Fresnel's equations from an index.

use super::bxdf::MaterialPoints;
use super::fresnel::{fresnel_conductor, schlick_weight};
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask};
use crate::math::record::{Flag, record};
use crate::render::mesh_point::MeshPoint;
use crate::scene::{ComplexIor, Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

/// Either part of an index is held to this, so that its fourth power is finite. It is a perfect mirror by then.
const MOST_INDEX: f32 = 1e6;

record! {
    pub(super) struct Parameters / ParameterLanes {
        roughness: f32,
        anisotropy: f32,
        has_index: Flag,
        is_beckmann: Flag,
    }
}

#[inline(never)]
#[simd]
pub(super) fn gather_parameters<S: Simd>(simd: S, points: &impl MaterialPoints) -> ParameterLanes<S> {
    points.gather(simd, parameters)
}

fn parameters(material: &Material, point: &MeshPoint) -> Parameters {
    let is_beckmann = material.is_beckmann().into();
    if let Surface::Metal { roughness } = material.surface {
        return Parameters { roughness, is_beckmann, ..Default::default() };
    }
    let Surface::Conductor(conductor) = &material.surface else { return Parameters::default() };
    let site = point.uv();
    Parameters {
        roughness: conductor.roughness.at(site),
        anisotropy: conductor.anisotropy.strength.at(site),
        has_index: conductor.ior.is_some().into(),
        is_beckmann,
        ..Default::default()
    }
}

record! {
    struct Index / IndexLanes {
        eta: Vec3,
        k: Vec3,
        is_given: Flag,
    }
}

/// Relative to the coating, if there is one.
fn index(material: &Material, _point: &MeshPoint) -> Index {
    let Surface::Conductor(conductor) = &material.surface else { return Index::default() };
    let Some(ComplexIor { eta, k }) = conductor.ior else { return Index::default() };
    let outside = conductor.coating.as_ref().map_or(1.0, |coating| coating.ior);
    let relative = |part: Vec3| part.min(Vec3::splat(MOST_INDEX)) / outside;
    Index { eta: relative(eta), k: relative(k), is_given: true.into(), ..Default::default() }
}

pub(super) struct Metal<S: Simd> {
    /// The reflectance head on, or a factor on what the index gives.
    color: Vectors<S>,
    /// Absent if no lane has one.
    index: Option<Box<IndexLanes<S>>>,
}

impl<S: Simd> Metal<S> {
    #[inline(always)]
    pub fn new(color: Vectors<S>, has_index: Mask<S>, points: &impl MaterialPoints) -> Self {
        Self { color, index: if has_index.any_true() { Some(gather_indices(color.x.simd, points)) } else { None } }
    }

    #[inline(always)]
    pub fn reflectance(&self, cos_theta: Floats<S>) -> Vectors<S> {
        match &self.index {
            None => self.schlick(cos_theta),
            Some(index) => self.by_index(cos_theta, index),
        }
    }

    #[inline(always)]
    fn schlick(&self, cos_theta: Floats<S>) -> Vectors<S> {
        self.color.lerp(Vectors::splat(cos_theta.simd, Vec3::ONE), schlick_weight(cos_theta))
    }

    #[cold]
    #[inline(never)]
    #[simd]
    fn by_index(&self, cos_theta: Floats<S>, index: &IndexLanes<S>) -> Vectors<S> {
        let IndexLanes { eta, k, is_given } = index;
        let exact = Vectors::new(
            fresnel_conductor(cos_theta, eta.x, k.x),
            fresnel_conductor(cos_theta, eta.y, k.y),
            fresnel_conductor(cos_theta, eta.z, k.z),
        );
        Vectors::select(*is_given, self.color * exact, self.schlick(cos_theta))
    }
}

#[inline(never)]
#[simd]
fn gather_indices<S: Simd>(simd: S, points: &impl MaterialPoints) -> Box<IndexLanes<S>> {
    Box::new(points.gather(simd, index))
}
