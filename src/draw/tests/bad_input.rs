//! Whatever camera, size, mesh or angle a caller gives, there is a drawing with finite numbers or an error.

use super::*;
use crate::{ErrorKind, Result};
use fastrand::Rng;

const WILD_NUMBERS: [f64; 14] = [
    0.0,
    5e-324,
    1e-300,
    1e-100,
    1e-15,
    -1.0,
    179.999_999_999_999,
    1e15,
    1e100,
    -1e300,
    f64::MAX,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// All that a drawing depends on.
struct DrawingInput {
    scene: Scene,
    camera: Camera,
    options: Options,
}

impl DrawingInput {
    /// Two boxes that run through each other.
    fn ordinary(random: &mut Rng) -> Self {
        let mut scene = scene_of(Shape::Box { size: DVec3::splat(2.0), bevel: 0.0 }.mesh(4).unwrap());
        let transform = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(DVec3::ONE), DVec3::X);
        scene.place(Node { mesh: scene[Scene::ROOT].mesh, transform, ..Node::default() });
        let options = Options {
            style: random.choice([Style::Shaded, Style::Wireframe, Style::Lines, Style::Outlined]).unwrap(),
            hidden_lines: random.bool(),
            planes: random.choice(STRATEGIES).unwrap(),
            ..Options::default()
        };
        Self { scene, camera: random.choice(cameras()).unwrap(), options }
    }

    fn damage(&mut self, random: &mut Rng) {
        let number = random.choice(WILD_NUMBERS).unwrap();
        let axis = random.usize(..3);
        let vertex = random.usize(..8);
        let mesh = &mut self.scene.meshes[0].mesh;
        let transform = &mut self.scene.nodes[1].transform;
        match random.u8(..15) {
            0 => self.camera.from[axis] = number,
            1 => self.camera.at[axis] = number,
            2 => self.camera.up = DVec3::splat(number),
            3 => self.camera.projection = Projection::Perspective { fov: number },
            4 => self.camera.projection = Projection::Orthographic { height: number },
            5 => self.scene.settings.size[axis % 2] = random.choice([0, 1, 65_535, u32::MAX]).unwrap(),
            6 => self.options.crease_angle = number,
            7 => mesh.origin[axis] = number,
            8 => mesh.positions[vertex][axis] = number as f32,
            9 => mesh.uvs[vertex].x = number as f32,
            10 => mesh.colors.push(glam::Vec4::ONE),
            11 => mesh.triangles.push([0, 1, random.choice([1, 2, 1000]).unwrap()]),
            12 => mesh.triangles.clear(),
            13 => transform.translation[axis] = number,
            _ => *transform.matrix3.col_mut(axis) *= number,
        }
    }

    fn draw(&self) -> Result<Drawing> {
        let figure = Figure::new(&self.scene, &self.camera)?;
        let stats = figure.stats(&[self.options.planes])?;
        let facets = stats.triangles_visible + stats.triangles_hidden + stats.triangles_sorted;
        assert!(facets as u64 <= stats.walk.triangles_in_view);
        figure.draw(&self.options)
    }
}

fn is_finite(drawing: &Drawing) -> bool {
    let is_finite_face = |face: &Face| face.color.is_finite() && face.corners.iter().all(|corner| corner.is_finite());
    let mut line_points = drawing.lines.iter().chain(&drawing.hidden_lines).flatten();
    drawing.faces.iter().all(is_finite_face) && line_points.all(|point| point.is_finite())
}

#[test]
fn wild_input_gives_a_finite_drawing_or_an_error() {
    let mut drawn = 0;
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let mut input = DrawingInput::ordinary(&mut random);
        for _ in 0..random.u8(1..4) {
            input.damage(&mut random);
        }
        match input.draw() {
            Ok(drawing) => {
                assert!(is_finite(&drawing), "seed {seed}: {drawing:?}");
                drawn += usize::from(!drawing.faces.is_empty() || !drawing.lines.is_empty());
            }
            Err(error) => {
                assert!(matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit), "seed {seed}: {error:?}")
            }
        }
    }
    assert!(drawn > 200, "only {drawn} drawings show anything");
}

#[test]
fn a_crease_angle_that_is_not_finite_is_refused() {
    let mut input = DrawingInput::ordinary(&mut Rng::with_seed(0));
    for angle in [f64::NAN, f64::INFINITY] {
        input.options.crease_angle = angle;
        assert_eq!(input.draw().unwrap_err().kind(), ErrorKind::Invalid);
    }
}
