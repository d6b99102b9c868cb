//! Reads what meshes and textures hold for sixteen hits. These are the reads that miss the cache, so each kind
//! has a short loop of its own, in which the processor can have many under way.

use super::geometry::{TriangleHit, TriangleHitLanes};
use super::hit_batch::HitBlock;
use crate::math::lanes::LANES;
use crate::math::record::{Record, record};
use crate::render::bsdf::BsdfFlags;
use crate::render::sampling::hash::mix;
use crate::scene::TextureSite;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

record! {
    #[repr(align(64))]
    pub(super) struct VertexNormals / VertexNormalLanes {
        /// Zero on a flat face.
        corners: [Vec3; 3],
    }
}

pub(super) struct HitAttributes<S: Simd> {
    pub triangle: TriangleHitLanes<S>,
    /// `None` if all sixteen faces are flat.
    pub normals: Option<VertexNormalLanes<S>>,
}

impl<S: Simd> HitAttributes<S> {
    #[inline(always)]
    pub fn read(simd: S, hits: &HitBlock, flags: BsdfFlags) -> Self {
        let mut triangles: [TriangleHit; LANES] = bytemuck::Zeroable::zeroed();
        let mut normals: [VertexNormals; LANES] = bytemuck::Zeroable::zeroed();
        let mut any_is_smooth = false;
        let mut any_is_painted = false;
        let mut any_is_exact = false;
        for (lane, (triangle, normals)) in triangles.iter_mut().zip(&mut normals).enumerate() {
            let hit = hits.hit(lane);
            let mesh = &hits.placement(lane).stored.mesh;
            let material = hits.material(lane);
            any_is_painted |= material.color.texture.is_some() | material.vertex_colors;
            let Some(&vertices) = mesh.triangles.get(hit.triangle as usize) else {
                any_is_exact = true;
                continue;
            };
            for (corner, vertex) in vertices.into_iter().enumerate() {
                triangle.corners[corner] = mesh.positions[vertex as usize];
            }
            if !mesh.normals.is_empty() {
                for (corner, vertex) in vertices.into_iter().enumerate() {
                    normals.corners[corner] = mesh.normals[vertex as usize];
                }
                any_is_smooth = true;
            }
            triangle.u = hit.u;
            triangle.v = hit.v;
            triangle.color = material.color.value;
        }
        if any_is_exact {
            read_exact_shapes(hits, &mut triangles);
        }
        if any_is_painted {
            paint(hits, flags, &mut triangles);
        }
        Self {
            triangle: TriangleHit::gather(simd, |lane| &triangles[lane]),
            normals: if any_is_smooth { Some(VertexNormals::gather(simd, |lane| &normals[lane])) } else { None },
        }
    }
}

/// A loop of its own, since a call would cost that of the triangles its registers.
#[inline(never)]
fn read_exact_shapes(hits: &HitBlock, triangles: &mut [TriangleHit; LANES]) {
    for (lane, triangle) in triangles.iter_mut().enumerate() {
        let placement = hits.placement(lane);
        if placement.stored.exact.is_some() {
            let color = hits.material(lane).color.value;
            *triangle = TriangleHit { color, ..TriangleHit::new(placement, hits.hit(lane)) };
        }
    }
}

/// Multiplies the colours by vertex colours and textures.
#[inline(always)]
fn paint(hits: &HitBlock, flags: BsdfFlags, triangles: &mut [TriangleHit; LANES]) {
    let mut drawn_texels = [None; LANES];
    for (lane, (triangle, drawn)) in triangles.iter_mut().zip(&mut drawn_texels).enumerate().take(hits.block.count) {
        let material = hits.material(lane);
        if material.vertex_colors
            && let Some(tint) = hits.point(lane).vertex_color(material)
        {
            triangle.color *= tint.truncate();
        }
        let Some(texture) = &material.color.texture else { continue };
        let uv = hits.point(lane).uv();
        // After a rough bounce, one of the four texels, drawn by its weight, does as well as their blend.
        if flags.is_linear_in_color
            && !hits.path(lane).is_delta()
            && let Some(bitmap) = texture.bitmap()
        {
            let rng_bits = mix(triangle.u.to_bits() ^ hits.hit(lane).t.to_bits());
            let u = Vec2::new((rng_bits >> 16) as f32, (rng_bits & 0xffff) as f32) / 65536.0;
            *drawn = Some((bitmap, texture.draw_texel(bitmap, uv.uvs(), u), texture.encoding));
        } else {
            triangle.color *= texture.color(uv).truncate();
        }
    }
    // Drawing a texel has started to fetch it.
    for (triangle, drawn) in triangles.iter_mut().zip(drawn_texels) {
        if let Some((bitmap, index, encoding)) = drawn {
            triangle.color *= bitmap.texels([index], encoding.is_srgb(true))[0].truncate();
        }
    }
}
