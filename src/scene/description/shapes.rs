//! Built-in meshes. Each is closed (but for the plane), faces outwards, and has normals and texture coordinates.

use super::ranges;
use super::transforms::turn;
use crate::math::check_memory;
use crate::mesh::Mesh;
use crate::{Result, limits};
use glam::{DVec2, DVec3, dvec2};

/// A shape around the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A ball with its poles on the Y axis.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// A box that shows the whole texture on each side.
    Box {
        /// The length along each axis.
        size: DVec3,
        /// The radius to which edges are rounded.
        bevel: f64,
    },
    /// A rectangle that faces +Y, with the top of its texture towards -Z.
    Plane {
        /// The length along X.
        width: f64,
        /// The length along Z.
        depth: f64,
    },
    /// A cylinder or cone along Y, with its ends closed.
    Cylinder {
        /// At the bottom.
        radius: f64,
        /// At the top; 0 makes a cone.
        top_radius: f64,
        /// The length along Y.
        height: f64,
        /// The radius to which the rims are rounded.
        bevel: f64,
    },
    /// A ring around Y.
    Torus {
        /// From the axis to the middle of the tube.
        radius: f64,
        /// The tube's own radius.
        tube_radius: f64,
    },
}

struct ShapeVertex {
    position: DVec3,
    normal: DVec3,
    uv: DVec2,
}

/// A point on the profile of a surface of revolution. `x` is away from the Y axis, and `y` along it.
#[derive(Clone, Copy)]
struct ProfilePoint {
    position: DVec2,
    normal: DVec2,
}

impl Shape {
    /// Faces around a circle that looks round at the usual sizes of picture.
    pub const SEGMENTS: u32 = 96;

    /// The shape as triangles, with `segments` faces around a full circle. Its lengths must be finite and 0 or more.
    pub fn mesh(self, segments: u32) -> Result<Mesh> {
        let segments = segments.max(3);
        self.check_lengths()?;
        self.check_size(segments.into())?;

        let mut mesh = Mesh::default();
        match self {
            Self::Sphere { radius } => {
                let meridian = arc(DVec2::ZERO, radius, [-90.0, 90.0], segments);
                revolve(&mut mesh, &meridian, segments);
            }
            Self::Torus { radius, tube_radius } => {
                let tube = arc(dvec2(radius, 0.0), tube_radius, [-180.0, 180.0], (segments / 2).max(3));
                revolve(&mut mesh, &tube, segments);
            }
            Self::Plane { width, depth } => plane(&mut mesh, width, depth),
            Self::Box { size, bevel } => cuboid(&mut mesh, size / 2.0, bevel, segments),
            Self::Cylinder { radius, top_radius, height, bevel } => {
                let bottom_rim = dvec2(radius, -height / 2.0);
                let top_rim = dvec2(top_radius, height / 2.0);
                cylinder(&mut mesh, bottom_rim, top_rim, bevel, segments);
            }
        }
        Ok(mesh)
    }

    fn check_lengths(self) -> Result<()> {
        let lengths: &[(&str, f64)] = match self {
            Self::Sphere { radius } => &[("radius", radius)],
            Self::Box { size, bevel } => &[("size", size.x), ("size", size.y), ("size", size.z), ("bevel", bevel)],
            Self::Plane { width, depth } => &[("width", width), ("depth", depth)],
            Self::Cylinder { radius, top_radius, height, bevel } => {
                &[("radius", radius), ("top_radius", top_radius), ("height", height), ("bevel", bevel)]
            }
            Self::Torus { radius, tube_radius } => &[("radius", radius), ("tube_radius", tube_radius)],
        };
        for &(field, length) in lengths {
            ranges::length(field, length)?;
        }
        Ok(())
    }

    fn check_size(self, segments: u64) -> Result<()> {
        /// Its indices, and half a vertex.
        const BYTES_PER_TRIANGLE: u64 = 28;

        let is_curved_twice = match self {
            Self::Sphere { .. } | Self::Torus { .. } => true,
            Self::Box { bevel, .. } | Self::Cylinder { bevel, .. } => bevel > 0.0,
            Self::Plane { .. } => false,
        };
        let triangles = if is_curved_twice { segments * segments } else { 4 * segments };
        limits::TRIANGLES.check(triangles)?;
        if is_curved_twice || matches!(self, Self::Cylinder { .. }) {
            check_memory(triangles * BYTES_PER_TRIANGLE)?;
        }
        Ok(())
    }
}

/// Adds a grid of quads, counter-clockwise from columns to rows, leaving out triangles that have no area.
fn patch(mesh: &mut Mesh, columns: usize, rows: usize, vertex: &dyn Fn(usize, usize) -> ShapeVertex) {
    let first = mesh.positions.len();
    for row in 0..=rows {
        for column in 0..=columns {
            let ShapeVertex { position, normal, uv } = vertex(column, row);
            // Adding zero turns -0 into 0, so that the two sides of a seam are equal bit for bit.
            mesh.positions.push(position.as_vec3() + 0.0);
            mesh.normals.push(normal.as_vec3());
            mesh.uvs.push(uv.as_vec2());
        }
    }
    for row in 0..rows {
        for column in 0..columns {
            let corner = |right: usize, up: usize| (first + (row + up) * (columns + 1) + column + right) as u32;
            add_unless_degenerate(mesh, [corner(0, 0), corner(1, 0), corner(1, 1)]);
            add_unless_degenerate(mesh, [corner(0, 0), corner(1, 1), corner(0, 1)]);
        }
    }
}

fn add_unless_degenerate(mesh: &mut Mesh, triangle: [u32; 3]) {
    let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
    if a != b && b != c && c != a {
        mesh.triangles.push(triangle);
    }
}

fn plane(mesh: &mut Mesh, width: f64, depth: f64) {
    patch(mesh, 1, 1, &|column, row| {
        let uv = dvec2(column as f64, row as f64);
        let position = DVec3::new((uv.x - 0.5) * width, 0.0, (0.5 - uv.y) * depth);
        ShapeVertex { position, normal: DVec3::Y, uv }
    });
}

/// Part of a circle between two angles above the horizontal.
fn arc(center: DVec2, radius: f64, [from, to]: [f64; 2], segments: u32) -> Vec<ProfilePoint> {
    let steps = ((to - from) / 360.0 * f64::from(segments)).ceil().max(1.0) as u32;
    let point = |step: u32| {
        let degrees = from + (to - from) * f64::from(step) / f64::from(steps);
        let normal = turn(DVec3::Z, degrees).x_axis.truncate();
        ProfilePoint { position: center + radius * normal, normal }
    };
    (0..=steps).map(point).collect()
}

/// Turns a profile about Y. The texture goes once around, from and to -Z, and once along the profile.
fn revolve(mesh: &mut Mesh, profile: &[ProfilePoint], segments: u32) {
    let mut length = 0.0;
    let mut length_up_to = vec![length];
    for pair in profile.windows(2) {
        length += pair[0].position.distance(pair[1].position);
        length_up_to.push(length);
    }
    patch(mesh, segments as usize, profile.len() - 1, &|column, row| {
        let u = column as f64 / f64::from(segments);
        let v = if length > 0.0 { length_up_to[row] / length } else { 0.0 };
        let outwards = -turn(DVec3::Y, 360.0 * u).z_axis;
        let revolved = |vector: DVec2| outwards * vector.x + DVec3::Y * vector.y;
        let ProfilePoint { position, normal } = profile[row];
        ShapeVertex { position: revolved(position), normal: revolved(normal), uv: dvec2(u, v) }
    });
}

fn cylinder(mesh: &mut Mesh, bottom_rim: DVec2, top_rim: DVec2, bevel: f64, segments: u32) {
    let normal = -(top_rim - bottom_rim).perp().normalize_or(DVec2::NEG_X);
    let slope = libm::atan2(normal.y, normal.x).to_degrees();
    let half_side = bottom_rim.distance(top_rim) / 2.0;
    let rounded = |rim: DVec2, cap_normal: DVec2, angles: [f64; 2]| {
        // The circle touches the cap and the side, each at `setback` times its radius from the rim.
        let setback = cap_normal.perp_dot(normal).abs() / (1.0 + cap_normal.dot(normal));
        let radius = bevel.min(rim.x.min(half_side) / setback);
        if radius > 0.0 {
            let center = rim - radius * (cap_normal + DVec2::X * setback);
            arc(center.with_x(center.x.max(0.0)), radius, angles, segments)
        } else {
            vec![ProfilePoint { position: rim, normal }]
        }
    };
    let mut side = rounded(bottom_rim, DVec2::NEG_Y, [-90.0, slope]);
    side.extend(rounded(top_rim, DVec2::Y, [slope, 90.0]));
    revolve(mesh, &side, segments);

    let bottom = side[0].position;
    let top = side[side.len() - 1].position;
    cap(mesh, [bottom.with_x(0.0), bottom], -1.0, segments);
    cap(mesh, [top, top.with_x(0.0)], 1.0, segments);
}

/// Adds the disc that a level line sweeps, with the texture laid flat on it. `normal_y` is 1 or -1.
fn cap(mesh: &mut Mesh, line: [DVec2; 2], normal_y: f32, segments: u32) {
    let radius = line[0].x.max(line[1].x) as f32;
    if radius > 0.0 {
        let first = mesh.positions.len();
        let normal = DVec2::Y * f64::from(normal_y);
        revolve(mesh, &line.map(|position| ProfilePoint { position, normal }), segments);
        for (uv, position) in mesh.uvs[first..].iter_mut().zip(&mesh.positions[first..]) {
            *uv = glam::vec2(position.x, -position.z * normal_y) / (2.0 * radius) + 0.5;
        }
    }
}

/// A line of vertices across the side of a box.
#[derive(Clone, Copy)]
struct GridLine {
    /// The end of the inner box that it belongs to: -1 or 1.
    end: f64,
    /// How far its normal leans towards that end.
    lean: f64,
}

/// Adds a box: a smaller one, with each point moved out by the bevel along its normal.
fn cuboid(mesh: &mut Mesh, half: DVec3, bevel: f64, segments: u32) {
    const X: DVec3 = DVec3::X;
    const Y: DVec3 = DVec3::Y;
    const Z: DVec3 = DVec3::Z;

    let bevel = bevel.min(half.min_element());
    let steps = if bevel > 0.0 { segments.div_ceil(8) } else { 0 };
    let lean = |step: u32| if step == 0 { 0.0 } else { f64::from(step) / f64::from(steps) };
    let low_lines = (0..=steps).rev().map(|step| GridLine { end: -1.0, lean: -lean(step) });
    let high_lines = (0..=steps).map(|step| GridLine { end: 1.0, lean: lean(step) });
    let lines: Vec<GridLine> = low_lines.chain(high_lines).collect();
    let cells = lines.len() - 1;

    for (right, up) in [(X, Y), (-Z, Y), (-X, Y), (Z, Y), (X, -Z), (X, Z)] {
        let out = right.cross(up);
        patch(mesh, cells, cells, &|column, row| {
            let u = lines[column];
            let v = lines[row];
            let normal = (out + right * u.lean + up * v.lean).normalize();
            let position = (out + right * u.end + up * v.end) * (half - bevel) + normal * bevel;
            let in_unit_box = position / half.max(DVec3::splat(f64::MIN_POSITIVE));
            let uv = dvec2(in_unit_box.dot(right), in_unit_box.dot(up)) / 2.0 + 0.5;
            ShapeVertex { position, normal, uv }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;
    use std::f64::consts::PI;

    fn solids() -> [(Shape, f64); 8] {
        let cylinder = |top_radius, bevel| Shape::Cylinder { radius: 1.0, top_radius, height: 2.0, bevel };
        let rounded_box = 1.0 + 6.0 * 0.5 + 3.0 * PI * 0.25 + 4.0 / 3.0 * PI * 0.125;
        [
            (Shape::Sphere { radius: 2.0 }, 32.0 / 3.0 * PI),
            (Shape::Torus { radius: 2.0, tube_radius: 0.5 }, PI * PI),
            (Shape::Box { size: DVec3::new(1.0, 2.0, 3.0), bevel: 0.0 }, 6.0),
            (Shape::Box { size: DVec3::splat(2.0), bevel: 0.5 }, rounded_box),
            (Shape::Box { size: DVec3::splat(2.0), bevel: 9.0 }, 4.0 / 3.0 * PI),
            (cylinder(1.0, 0.0), 2.0 * PI),
            (cylinder(0.0, 0.0), 2.0 * PI / 3.0),
            (cylinder(1.0, 9.0), 4.0 / 3.0 * PI),
        ]
    }

    #[test]
    fn solids_are_closed_and_have_their_volume() {
        for (shape, expected) in solids() {
            let mesh = shape.mesh(Shape::SEGMENTS).unwrap();
            let mut volume = 0.0;
            let mut edges = HashMap::new();
            for triangle in 0..mesh.triangles.len() {
                let [a, b, c] = mesh.corners(triangle);
                volume += f64::from(a.dot(b.cross(c))) / 6.0;
                for edge in [[a, b], [b, c], [c, a]] {
                    *edges.entry(edge.map(|end| end.to_array().map(f32::to_bits))).or_insert(0) += 1;
                }
            }
            assert!(edges.iter().all(|(&[a, b], &uses)| uses == 1 && edges.contains_key(&[b, a])), "{shape:?}");
            assert!((volume / expected - 1.0).abs() < 0.005, "{shape:?}: {volume}, not {expected}");
        }
    }

    #[test]
    fn bad_lengths_are_refused_by_name_and_lengths_of_zero_give_no_nan() {
        for bad in [f64::NAN, f64::INFINITY, 1e300, -1.0] {
            let error = Shape::Torus { radius: 1.0, tube_radius: bad }.mesh(8).unwrap_err();
            assert_eq!(error.kind(), crate::ErrorKind::Invalid);
            assert!(error.message().contains("`tube_radius`"), "{error}");
        }
        let disc = Shape::Cylinder { radius: 1.0, top_radius: 1.0, height: 0.0, bevel: 0.1 };
        for shape in [Shape::Sphere { radius: 0.0 }, Shape::Box { size: DVec3::ZERO, bevel: 1.0 }, disc] {
            let mesh = shape.mesh(8).unwrap();
            assert!(mesh.normals.iter().all(|normal| normal.is_finite()), "{shape:?}");
            assert!(mesh.uvs.iter().all(|uv| uv.is_finite()), "{shape:?}");
        }
    }

    #[test]
    fn normals_and_textures_face_the_way_that_triangles_do() {
        for shape in solids().map(|(shape, _)| shape).into_iter().chain([Shape::Plane { width: 1.0, depth: 2.0 }]) {
            let mesh = shape.mesh(32).unwrap();
            mesh.validate().unwrap();
            for (index, triangle) in mesh.triangles.iter().enumerate() {
                let [a, b, c] = mesh.corners(index);
                let [p, q, r] = triangle.map(|vertex| mesh.uvs[vertex as usize]);
                let face = (b - a).cross(c - a).normalize();
                assert!(triangle.iter().all(|&vertex| mesh.normals[vertex as usize].dot(face) > 0.9), "{shape:?}");
                assert!((q - p).perp_dot(r - p) > 0.0, "{shape:?} mirrors its texture");
            }
        }
    }
}
