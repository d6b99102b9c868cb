//! Meshes whose topology is known, and the tests of all that is built from a mesh.

mod bad_input;
mod editing;
mod repairing;
mod structures;

use super::*;
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

/// A sheet over the unit square, with those coordinates as its UVs. Where its edges meet, it has seams.
fn sheet([columns, rows]: [u32; 2], place: impl Fn(u32, u32) -> Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for row in 0..=rows {
        for column in 0..=columns {
            let vertex = mesh.positions.len() as u32;
            let above = vertex + columns + 1;
            mesh.positions.push(place(column, row));
            mesh.uvs.push(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32));
            if column < columns && row < rows {
                mesh.triangles.push([vertex, vertex + 1, above + 1]);
                mesh.triangles.push([vertex, above + 1, above]);
            }
        }
    }
    mesh
}

fn square(cells: u32) -> Mesh {
    sheet([cells; 2], |x, y| Vec3::new(x as f32, y as f32, 0.0) / cells as f32)
}

/// The unit vector at a step of a full turn, with the last step exactly the first.
fn turn(step: u32, steps: u32) -> Vec2 {
    Vec2::from_angle((step % steps) as f32 * TAU / steps as f32)
}

/// Around Z, with radii 2 and 1.
fn torus(steps: u32) -> Mesh {
    sheet([2 * steps, steps], |u, v| (turn(u, 2 * steps) * (2.0 + turn(v, steps).x)).extend(turn(v, steps).y))
}

fn mobius_strip() -> Mesh {
    sheet([12, 2], |u, v| {
        let across = turn(u % 12, 24) * (if u == 12 { 2 - v } else { v } as f32 - 1.0);
        (turn(u, 12) * (3.0 + across.x)).extend(across.y)
    })
}

fn joined(parts: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut all = Mesh::default();
    for part in parts {
        let first = all.positions.len() as u32;
        all.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
        all.positions.extend(part.positions);
    }
    all
}

/// The skin of some unit cubes, each side with vertices of its own.
fn voxels(cells: &[[i8; 3]]) -> Mesh {
    let cells: Vec<_> = cells.iter().map(|cell| Vec3::from(cell.map(f32::from))).collect();
    let mut sides = Vec::new();
    for &cell in &cells {
        for sign in [1.0, -1.0] {
            for axis in 0..3 {
                let out = Vec3::AXES[axis] * sign;
                let u = Vec3::AXES[(axis + 1) % 3] * sign;
                let v = Vec3::AXES[(axis + 2) % 3];
                if !cells.contains(&(cell + out)) {
                    sides.push(sheet([1, 1], |x, y| cell + out / 2.0 + u * (x as f32 - 0.5) + v * (y as f32 - 0.5)));
                }
            }
        }
    }
    joined(sides)
}

fn cube() -> Mesh {
    voxels(&[[0; 3]])
}

fn double_torus() -> Mesh {
    let cells = (0..15).map(|cell| [cell % 5, cell / 5, 0]).filter(|&[x, y, _]| y != 1 || x % 2 == 0);
    voxels(&cells.collect::<Vec<_>>())
}

fn sphere(levels: u32) -> Mesh {
    let mut mesh = subdivide(&cube(), levels, &mut forbid).unwrap();
    for position in &mut mesh.positions {
        *position = position.normalize();
    }
    mesh
}

fn bow_tie() -> Mesh {
    Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y], vec![[0, 1, 2], [0, 3, 4]])
}

/// Triangles between few points, with every fault that a mesh can have.
fn tangle(seed: u64) -> Mesh {
    let mut random = fastrand::Rng::with_seed(seed);
    let positions = (0..14).map(|_| Vec3::from([(); 3].map(|()| f32::from(random.u8(..3))))).collect();
    Mesh::new(positions, (0..random.u32(1..30)).map(|_| [(); 3].map(|()| random.u32(..14))).collect())
}

fn with_turned_faces(mut mesh: Mesh, every: usize) -> Mesh {
    for triangle in mesh.triangles.iter_mut().step_by(every) {
        triangle.reverse();
    }
    mesh
}

fn forbid(warning: crate::Error) {
    panic!("{warning}");
}
