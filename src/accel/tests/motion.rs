//! Instances that move, against the same instances at rest.

use super::rounds::{group_of, random_ends};
use super::*;
use crate::accel::RoundKind;
use crate::math::Track;
use glam::DVec3;

#[test]
fn a_ray_meets_a_moving_instance_where_it_is_at_the_time() {
    let mut rng = Rng::with_seed(1);
    let ends: Vec<_> = (0..40).map(|_| random_ends(&mut rng, RoundKind::Sphere)).collect();
    let motion = |time: f64| {
        let time = time - f64::from(Track::POSED);
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(4.0 * time), DVec3::X * 3.0 * time)
    };
    let track = Track::follow(&motion).unwrap();
    let with_instance = |place: &dyn Fn(&BoxCover) -> Instance| {
        let child = group_of(RoundKind::Sphere, &ends);
        let instance = place(&BoxCover::new(&child, ROOMY));
        [child, Group::new(Vec::new(), vec![instance])]
    };

    // Bundles of rays, so that packets are traced too.
    let mut rays = Vec::new();
    for _ in 0..12 {
        let (origin, aim) = (point(&mut rng) * 5.0, point(&mut rng));
        rays.extend((0..64).map(|_| Ray::new(origin, aim - origin + point(&mut rng) * 0.3)));
    }
    let moments = [0.0, 0.3, 0.9, 1.0];
    let times: Vec<f32> = (0..rays.len()).map(|ray| moments[ray % moments.len()]).collect();
    let at_rest = moments.map(|time| {
        let groups = with_instance(&|cover| Instance::new(0, cover, &track.at(time), 0));
        build(&groups, Structure::None).cast(Query::Closest, &rays)
    });

    let groups = with_instance(&|cover| Instance::new(0, cover, &DAffine3::IDENTITY, 0).moving(cover, &track, 0));
    let motion = BoxCover::new(&groups[0], ROOMY).motion(&track);
    for (options, isa) in variants() {
        let accelerator = build_with(&groups, &options, isa).with_motions(vec![motion.clone()]);
        let mut hits = vec![Hit::MISS; rays.len()];
        accelerator.tracer().run(RayBatch { times: &times, ..RayBatch::new(Query::Closest, &rays, &mut hits) });
        assert!(hits.iter().filter(|hit| hit.is_hit()).count() > 100);
        for (ray, hit) in hits.iter().enumerate() {
            let expected = at_rest[ray % moments.len()][ray];
            let is_same = hit.triangle == expected.triangle && (!hit.is_hit() || (hit.t - expected.t).abs() < 1e-4);
            assert!(is_same, "{options:?} {isa:?}: {hit:?}, not {expected:?}");
        }
    }
}
