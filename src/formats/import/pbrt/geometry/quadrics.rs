//! Surfaces that are swept about Z. Each is a scaled copy of a unit form, so that those of one form can share a mesh.

use crate::formats::import::pbrt::parameters::Parameters;
use crate::formats::import::quadrics::{SEGMENTS, SurfacePoint, revolve};
use crate::mesh::Mesh;
use glam::{DAffine3, DMat3, DVec3, FloatExt, Vec3Swizzles};
use std::f64::consts::{PI, TAU};

/// The rows of faces along a profile that bends.
const CURVED_ROWS: u32 = SEGMENTS / 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Profile {
    /// Of radius 1, between two heights.
    Sphere {
        bottom: f64,
        top: f64,
    },
    /// Of radius 1, at a height of 0.
    Disk {
        hole: f64,
    },
    /// This and the next two have a radius and a height of 1.
    Cylinder,
    Cone,
    Paraboloid {
        bottom: f64,
    },
    /// The square of its radius is `waist` plus `flare` times that of the height.
    Hyperboloid {
        bottom: f64,
        top: f64,
        waist: f64,
        flare: f64,
    },
}

pub struct Quadric {
    profile: Profile,
    /// The share of a whole turn that it covers.
    turns: f64,
    /// From the unit form to the shape's space.
    pub matrix: DAffine3,
}

impl Quadric {
    /// `None` if it has no area.
    pub fn new(kind: &str, given: &Parameters) -> Option<Self> {
        let radius = given.number_or("radius", 1.0).abs();
        let turns = given.number_or("phimax", 360.0).clamp(0.0, 360.0) / 360.0;
        let heights = |bottom: f64, top: f64| {
            let ends = [given.number_or("zmin", bottom), given.number_or("zmax", top)];
            [ends[0].min(ends[1]), ends[0].max(ends[1])]
        };
        let quadric = |profile: Profile, height: f64, base: f64| {
            let scale = DMat3::from_diagonal(DVec3::new(radius, radius, height));
            Self { profile, turns, matrix: DAffine3::from_mat3_translation(scale, DVec3::Z * base) }
        };
        let quadric = match kind {
            "sphere" => {
                let [bottom, top] = heights(-radius, radius).map(|z| (z / radius).clamp(-1.0, 1.0));
                quadric(Profile::Sphere { bottom, top }, radius, 0.0)
            }
            "disk" => {
                let hole = (given.number_or("innerradius", 0.0) / radius).clamp(0.0, 1.0);
                quadric(Profile::Disk { hole }, radius, given.number_or("height", 0.0))
            }
            "cylinder" => {
                let [bottom, top] = heights(-1.0, 1.0);
                quadric(Profile::Cylinder, top - bottom, bottom)
            }
            "cone" => quadric(Profile::Cone, given.number_or("height", 1.0), 0.0),
            "paraboloid" => {
                let [bottom, top] = heights(0.0, 1.0);
                quadric(Profile::Paraboloid { bottom: (bottom / top).clamp(0.0, 1.0) }, top, 0.0)
            }
            _ => {
                let from = given.triple_or("p1", DVec3::ZERO);
                let to = given.triple_or("p2", DVec3::ONE);
                Self { profile: hyperboloid(from, to)?, turns, matrix: DAffine3::IDENTITY }
            }
        };
        (turns > 0.0 && quadric.matrix.matrix3.determinant() != 0.0).then_some(quadric)
    }

    pub fn is_whole_sphere(&self) -> bool {
        self.turns == 1.0 && self.profile == Profile::Sphere { bottom: -1.0, top: 1.0 }
    }

    /// Text that is the same for equal unit forms.
    pub fn form(&self) -> String {
        format!("{:?} {}", self.profile, self.turns)
    }

    /// In the shape's space, for those of pbrt-v4.
    pub fn area(&self) -> Option<f64> {
        let radius = self.matrix.x_axis.x;
        let height = self.matrix.z_axis.z;
        let per_radian = match self.profile {
            Profile::Sphere { bottom, top } => radius * height * (top - bottom),
            Profile::Disk { hole } => radius * radius * (1.0 - hole * hole) / 2.0,
            Profile::Cylinder => radius * height,
            _ => return None,
        };
        Some(per_radian * self.turns * TAU)
    }

    /// The unit form.
    pub fn mesh(&self) -> Mesh {
        let point = |radius: f64, z: f64, normal: DVec3| SurfacePoint { position: DVec3::new(radius, 0.0, z), normal };
        match self.profile {
            Profile::Sphere { bottom, top } => {
                let [start, end] = [bottom, top].map(libm::acos);
                let rows = ((start - end) / PI * f64::from(SEGMENTS / 2)).ceil().max(1.0) as u32;
                revolve(self.turns, rows, &|v| {
                    let z = libm::cos(start.lerp(end, v));
                    let radius = (1.0 - z * z).sqrt();
                    point(radius, z, DVec3::new(radius, 0.0, z))
                })
            }
            Profile::Disk { hole } => revolve(self.turns, 1, &|v| point(1.0.lerp(hole, v), 0.0, DVec3::Z)),
            Profile::Cylinder => revolve(self.turns, 1, &|v| point(1.0, v, DVec3::X)),
            Profile::Cone => revolve(self.turns, CURVED_ROWS, &|v| point(1.0 - v, v, DVec3::X + DVec3::Z)),
            Profile::Paraboloid { bottom } => revolve(self.turns, CURVED_ROWS, &|v| {
                let z = bottom.lerp(1.0, v);
                point(z.sqrt(), z, DVec3::new(2.0 * z.sqrt(), 0.0, -1.0))
            }),
            Profile::Hyperboloid { bottom, top, waist, flare } => revolve(self.turns, CURVED_ROWS, &|v| {
                let z = bottom.lerp(top, v);
                let radius = (waist + flare * z * z).max(0.0).sqrt();
                point(radius, z, DVec3::new(radius, 0.0, -flare * z))
            }),
        }
    }
}

/// pbrt-v3 does not sweep the line between the points. It fits a surface whose waist is at a height of 0 through the
/// second, and another point on that line.
fn hyperboloid(from: DVec3, to: DVec3) -> Option<Profile> {
    let [first, second] = if to.z == 0.0 { [to, from] } else { [from, to] };
    let flare_through = |other: DVec3| {
        (other.xy().length_squared() - second.xy().length_squared()) / (other.z * other.z - second.z * second.z)
    };
    let flares = [2.0, 4.0].map(|share| flare_through(first.lerp(second, share)));
    let flare = flares.into_iter().find(|flare| flare.is_finite())?;
    let waist = second.xy().length_squared() - flare * second.z * second.z;
    Some(Profile::Hyperboloid { bottom: from.z, top: to.z, waist, flare })
}
