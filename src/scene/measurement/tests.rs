use crate::math::DAabb;
use crate::scene::description::transforms::turn;
use crate::scene::{Measurements, Node, NodeId, Scene, Shape, Survey};
use fastrand::Rng;
use glam::{DAffine3, DMat3, DVec3};

/// Four levels of shared nodes, turned, moved, and stretched or mirrored now and then.
pub(in crate::scene) fn random_scene(rng: &mut Rng) -> Scene {
    let vector = |rng: &mut Rng| DVec3::from([(); 3].map(|()| 4.0 * rng.f64() - 2.0));
    let transform = |rng: &mut Rng| {
        let scale = if rng.bool() { vector(rng) } else { DVec3::splat(rng.f64() + 0.5) };
        let linear = turn(vector(rng).normalize(), 360.0 * rng.f64()) * DMat3::from_diagonal(scale);
        DAffine3::from_mat3_translation(linear, vector(rng))
    };
    let mut scene = Scene::default();
    let mut torus = Shape::Torus { radius: 1.0, tube_radius: 0.4 }.mesh(10).unwrap();
    torus.origin = vector(rng);
    let mesh = scene.add_mesh(torus);
    let mut below: Vec<NodeId> = Vec::new();
    for level in 0..4 {
        let mut node = |index| Node {
            transform: transform(rng),
            copies: rng.bool().then(|| (0..3).map(|_| transform(rng)).collect()),
            mesh: (level == 0 || rng.bool()).then_some(mesh),
            children: below.clone(),
            hidden: index > 0 && rng.u8(..5) == 0,
            ..Node::default()
        };
        below = [node(0), node(1)].map(|node| scene.add_node(node)).into();
    }
    scene[Scene::ROOT].children = below;
    scene
}

pub(in crate::scene) fn every_triangle(survey: &Survey) -> Vec<[DVec3; 3]> {
    let of_path = |path| {
        let placed = survey.placed(path);
        let mesh = &survey.scene()[placed.mesh].mesh;
        let place = move |corner: glam::Vec3| placed.transform.transform_point3(corner.as_dvec3());
        (0..mesh.triangles.len()).map(move |triangle| mesh.corners(triangle).map(place))
    };
    (0..survey.paths(Scene::ROOT)).flat_map(of_path).collect()
}

#[test]
fn area_and_bounds_equal_those_of_every_triangle_of_every_path() {
    for seed in 0..20 {
        let scene = random_scene(&mut Rng::with_seed(seed));
        let survey = Survey::new(&scene).unwrap();
        let measured = Measurements::of(&survey);
        let triangles = every_triangle(&survey);
        let area: f64 = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        let bounds = DAabb::around(triangles.into_iter().flatten());
        let [min, max] = measured.bounds.unwrap();
        assert!((measured.area / area - 1.0).abs() < 1e-7 && !measured.estimated, "seed {seed}");
        assert!(bounds.min.abs_diff_eq(min.into(), 1e-9) && bounds.max.abs_diff_eq(max.into(), 1e-9), "seed {seed}");
    }
}
