//! Finds the connected pieces of a mesh's glass, and what each encloses.

use crate::math::{DAabb, as_key};
use crate::mesh::Mesh;
use crate::mesh::disjoint_sets::DisjointSets;
use foldhash::HashMap;
use glam::DVec3;

/// A shell whose holes have less than this share of its area still has an inside.
const MOST_OPEN_SHARE: f64 = 0.1;
/// A closed shell with less than this share of the volume that its faces sweep is two copies of one surface.
const LEAST_VOLUME_SHARE: f64 = 1e-4;

/// How well a shell tells its inside from its outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Closure {
    /// Every edge is passed as often one way as the other.
    Watertight,
    /// It has small holes, through which a path may enter or leave unnoticed.
    Leaky,
    /// It is closed, but its faces point both ways, so each crossing changes sides.
    Unoriented,
    /// A sheet.
    Open,
}

/// Triangles that hang together by their corners, and have one filling.
pub(crate) struct Shell {
    pub closure: Closure,
    /// Its faces point inwards.
    pub is_inverted: bool,
    /// It faces outwards within a shell that does not: the hollow of a solid that is inside out as a whole.
    pub is_cavity: bool,
    /// In the mesh's own space.
    pub volume: f64,
    pub bounds: DAabb,
}

/// The shells of one mesh.
pub(crate) struct Shells {
    all: Vec<Shell>,
    /// The index of each triangle's; empty if there is only one.
    of_triangle: Vec<u32>,
}

impl Shells {
    /// `filling_of` gives triangles of one filling one number, and `None` to those that bound no solid.
    pub fn new(mesh: &Mesh, filling_of: &dyn Fn(usize) -> Option<u32>) -> Self {
        let triangles = weld(mesh, filling_of);
        let mut sets =
            DisjointSets::new(triangles.iter().flatten().flatten().max().map_or(0, |&last| last as usize + 1));
        for &[a, b, c] in triangles.iter().flatten() {
            sets.merge(a, b);
            sets.merge(a, c);
        }

        // Both vertices and labels are numbered as they first appear.
        let labels = sets.into_labels();
        let mut sums: Vec<ShellSums> = Vec::new();
        let mut of_triangle = vec![0; triangles.len()];
        for (triangle, vertices) in triangles.iter().enumerate() {
            let Some(vertices) = *vertices else { continue };
            let corners = mesh.corners(triangle).map(|corner| corner.as_dvec3());
            let index = labels.of[vertices[0] as usize] as usize;
            if index == sums.len() {
                sums.push(ShellSums::new(corners[0]));
            }
            sums[index].add(vertices, corners);
            of_triangle[triangle] = index as u32;
        }

        let mut all: Vec<_> = sums.iter().map(ShellSums::shell).collect();
        mark_cavities(&mut all);
        Self { of_triangle: if all.len() > 1 { of_triangle } else { Vec::new() }, all }
    }

    /// The shell of a triangle that bounds a solid, and its index.
    pub fn of(&self, triangle: u32) -> (u32, &Shell) {
        let index = self.of_triangle.get(triangle as usize).copied().unwrap_or(0);
        (index, &self.all[index as usize])
    }
}

/// Each triangle's corners, numbered by place and filling, so that seams in normals or texture do not part a shell.
fn weld(mesh: &Mesh, filling_of: &dyn Fn(usize) -> Option<u32>) -> Vec<Option<[u32; 3]>> {
    let mut numbers = HashMap::default();
    // Most vertices have one filling, so the table is asked once for each.
    let mut last_use = vec![None; mesh.positions.len()];
    let mut number_of = |vertex: u32, filling: u32| {
        if let Some((last_filling, number)) = last_use[vertex as usize]
            && last_filling == filling
        {
            return number;
        }
        let next = numbers.len() as u32;
        let number = *numbers.entry((as_key(mesh.positions[vertex as usize].to_array()), filling)).or_insert(next);
        last_use[vertex as usize] = Some((filling, number));
        number
    };
    let mut triangles = Vec::with_capacity(mesh.triangles.len());
    for (triangle, vertices) in mesh.triangles.iter().enumerate() {
        triangles.push(filling_of(triangle).map(|filling| vertices.map(|vertex| number_of(vertex, filling))));
    }
    triangles
}

/// What one pass over a shell's triangles adds up.
struct ShellSums {
    /// A corner of it, which volumes are measured from.
    apex: DVec3,
    bounds: DAabb,
    area: f64,
    /// Zero for a closed surface, and else what its holes would add.
    area_vector: DVec3,
    /// Of the cones from the apex to its triangles, with their signs and without.
    signed_volume: f64,
    swept_volume: f64,
    /// Hashes of its edges, which cancel where one is passed both ways.
    directed_edges: u64,
    /// The same, which cancel where one is passed twice.
    undirected_edges: u64,
}

impl ShellSums {
    fn new(apex: DVec3) -> Self {
        Self {
            apex,
            bounds: DAabb::EMPTY,
            area: 0.0,
            area_vector: DVec3::ZERO,
            signed_volume: 0.0,
            swept_volume: 0.0,
            directed_edges: 0,
            undirected_edges: 0,
        }
    }

    fn add(&mut self, vertices: [u32; 3], corners: [DVec3; 3]) {
        let [a, b, c] = corners;
        let area_vector = (b - a).cross(c - a) / 2.0;
        let volume = area_vector.dot(a - self.apex) / 3.0;
        self.bounds = self.bounds.join(DAabb::around(corners));
        self.area += area_vector.length();
        self.area_vector += area_vector;
        self.signed_volume += volume;
        self.swept_volume += volume.abs();
        for corner in 0..3 {
            let from = vertices[corner];
            let to = vertices[(corner + 1) % 3];
            if from == to {
                continue;
            }
            let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[from.min(to), from.max(to)]));
            self.undirected_edges ^= hash;
            self.directed_edges = self.directed_edges.wrapping_add(if from < to { hash } else { hash.wrapping_neg() });
        }
    }

    fn shell(&self) -> Shell {
        let diagonal = self.bounds.size().length();
        let is_flat = self.swept_volume <= 1e-7 * self.area * diagonal;
        let is_doubled = self.signed_volume.abs() <= LEAST_VOLUME_SHARE * self.swept_volume;
        let closure = if is_flat {
            Closure::Open
        } else if self.directed_edges == 0 {
            if is_doubled { Closure::Unoriented } else { Closure::Watertight }
        } else if self.undirected_edges == 0 {
            Closure::Unoriented
        } else if self.area_vector.length() < MOST_OPEN_SHARE * self.area {
            Closure::Leaky
        } else {
            Closure::Open
        };
        let is_oriented = matches!(closure, Closure::Watertight | Closure::Leaky);
        Shell {
            closure,
            is_inverted: is_oriented && self.signed_volume < 0.0,
            is_cavity: false,
            volume: if is_oriented { self.signed_volume.abs() } else { self.swept_volume },
            bounds: self.bounds,
        }
    }
}

/// If a mesh's largest shell is inside out, so are its hollows, which then face outwards.
fn mark_cavities(shells: &mut [Shell]) {
    let largest = shells.iter().max_by(|a, b| a.volume.total_cmp(&b.volume));
    let Some(outer) = largest.filter(|largest| largest.is_inverted).map(|largest| largest.bounds) else { return };
    for shell in shells {
        let is_within = shell.bounds.min.cmpgt(outer.min).all() && shell.bounds.max.cmplt(outer.max).all();
        shell.is_cavity = is_within && !shell.is_inverted && shell.closure == Closure::Watertight;
    }
}
