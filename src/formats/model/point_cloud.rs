//! Points without faces, as balls that are about as wide as the points are apart.

use super::materials::vertex_color_material;
use super::vertices::{decode_colors, origin_for};
use crate::formats::Files;
use crate::math::{Aabb, parallel};
use crate::scene::{ExactShape, Scene, SceneMesh};
use crate::{Error, Result, limits};
use glam::{DVec3, Vec3, Vec4};
use std::path::Path;

/// On a surface, the distance to this nearest neighbour is about the same for a grid as for as many random points.
const NEIGHBOR: usize = 4;
/// The spacing is measured in two to the power of this many places.
const SAMPLED_LEVELS: u32 = 6;
/// Few enough points to compare each with all the others.
const PATCH_POINTS: usize = 256;
/// As a share of the cloud's diagonal, so that a handful of points do not make one lump.
const LARGEST_RADIUS: f32 = 0.02;

/// `colors` are sRGB, one for each point or none at all.
pub fn scene_of_points(mut positions: Vec<DVec3>, mut colors: Vec<Vec4>, path: &Path, files: &Files) -> Result<Scene> {
    limits::EXACT_POINTS.check(positions.len() as u64)?;
    let listed = positions.len();
    let mut is_finite = positions.iter().map(|position| position.is_finite());
    colors.retain(|_| is_finite.next() == Some(true));
    positions.retain(|position| position.is_finite());
    if positions.is_empty() {
        return Err(Error::malformed("there are no faces, and no points at a finite place"));
    }
    if positions.len() < listed {
        let message = format!("points that are NaN or infinite are left out ({} in all)", listed - positions.len());
        files.warn(Error::malformed(message).in_file(path));
    }
    decode_colors(&mut colors, Vec3::ONE);

    let origin = origin_for(&positions);
    let centers: Vec<Vec3> = positions.into_iter().map(|position| (position - origin).as_vec3()).collect();
    let radius = ball_radius(centers.clone());
    let mut scene = Scene::default();
    let material = (!colors.is_empty()).then(|| scene.add_material(vertex_color_material()));
    let balls = ExactShape::colored_spheres(centers.into_iter().map(|center| center.extend(radius)).collect(), colors)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut stored = SceneMesh { name, materials: vec![material], ..balls.into() };
    stored.mesh.origin = origin;
    scene[Scene::ROOT].mesh = Some(scene.add_mesh(stored));
    Ok(scene)
}

/// Half the median spacing, which stray points and repeated ones do not change.
fn ball_radius(mut centers: Vec<Vec3>) -> f32 {
    let largest = LARGEST_RADIUS * Aabb::around(centers.iter().map(|&center| center.into())).size().length();
    let mut spacings = sample_spacings(&mut centers, 0, 0);
    spacings.sort_unstable_by(f32::total_cmp);
    match spacings.get(spacings.len() / 2) {
        Some(spacing) => (spacing / 2.0).min(largest),
        None if largest > 0.0 => largest,
        // Points that are all in one place have no scale.
        None => 1.0,
    }
}

/// Halves the points as a k-d tree does. Below the first levels it follows only one half, so the time is linear.
fn sample_spacings(points: &mut [Vec3], level: u32, branch: u32) -> Vec<f32> {
    if points.len() <= PATCH_POINTS {
        return spacings_in_patch(points);
    }
    let axis = Aabb::around(points.iter().map(|&point| point.into())).size().max_position();
    let middle = points.len() / 2;
    points.select_nth_unstable_by(middle, |first, second| first[axis].total_cmp(&second[axis]));
    let (lower, upper) = points.split_at_mut(middle);
    if level >= SAMPLED_LEVELS {
        // Each branch takes its own turns, or all would end at the edges of their boxes.
        let takes_lower = (branch >> (level % SAMPLED_LEVELS)) & 1 == 0;
        return sample_spacings(if takes_lower { lower } else { upper }, level + 1, branch);
    }
    let (mut spacings, more) = parallel::join(
        || sample_spacings(lower, level + 1, 2 * branch),
        || sample_spacings(upper, level + 1, 2 * branch + 1),
    );
    spacings.extend(more);
    spacings
}

fn spacings_in_patch(points: &[Vec3]) -> Vec<f32> {
    let mut distinct = points.to_vec();
    distinct.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
    distinct.dedup();
    let spacing = |point: &Vec3| {
        let mut distances: Vec<f32> = distinct.iter().map(|other| point.distance(*other)).collect();
        // The nearest is the point itself.
        let rank = NEIGHBOR.min(distances.len() - 1);
        *distances.select_nth_unstable_by(rank, f32::total_cmp).1
    };
    distinct.iter().map(spacing).filter(|&spacing| spacing > 0.0).collect()
}
