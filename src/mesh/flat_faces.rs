//! Faces whose corners are three points on a line. Modellers leave them where one edge meets two, to close the mesh.

use super::disjoint_sets::DisjointSets;
use crate::math::parallel;
use foldhash::HashMap;
use glam::DVec3;

const VERTICES_PER_TASK: usize = 1 << 14;

/// The faces on an edge of some flat face.
#[derive(Default)]
struct EdgeUse {
    /// By their places in the list of flat faces.
    flat_faces: Vec<u32>,
    other_faces: usize,
}

/// Those of the flat faces, which are listed in ascending order, that close no gap between the others.
pub(crate) fn needless_flat_faces(
    triangles: &[[u32; 3]],
    flat_faces: &[u32],
    vertex_count: usize,
    position: &(dyn Fn(usize) -> DVec3 + Sync),
) -> Vec<u32> {
    if flat_faces.is_empty() {
        return Vec::new();
    }
    let edges = edge_uses(triangles, flat_faces, vertex_count, position);
    let mut is_kept = without_loose_faces(&edges, flat_faces.len());

    // Flat faces that touch stay or go together, by whether fewer edges are then left with an odd number of faces.
    let mut runs = DisjointSets::new(flat_faces.len());
    let kept_faces = |edge: &EdgeUse| Vec::from_iter(edge.flat_faces.iter().copied().filter(|&f| is_kept[f as usize]));
    for edge in &edges {
        for pair in kept_faces(edge).windows(2) {
            runs.merge(pair[0], pair[1]);
        }
    }
    let runs = runs.into_labels();
    let mut edges_closed = vec![0_isize; runs.count];
    for edge in &edges {
        let faces = kept_faces(edge);
        if faces.len() % 2 == 1 {
            edges_closed[runs.of[faces[0] as usize] as usize] += if edge.other_faces % 2 == 1 { 1 } else { -1 };
        }
    }
    for (is_kept, &run) in is_kept.iter_mut().zip(&runs.of) {
        *is_kept &= edges_closed[run as usize] > 0;
    }
    flat_faces.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept).map(|(&face, _)| face).collect()
}

/// The edges of the flat faces. Vertices at one position are one.
fn edge_uses(
    triangles: &[[u32; 3]],
    flat_faces: &[u32],
    vertex_count: usize,
    position: &(dyn Fn(usize) -> DVec3 + Sync),
) -> Vec<EdgeUse> {
    // Adding zero turns -0.0 into 0.0.
    let key = |vertex: usize| (position(vertex) + 0.0).to_array().map(f64::to_bits);
    let mut points: HashMap<[u64; 3], u32> = HashMap::default();
    for vertex in flat_faces.iter().flat_map(|&face| triangles[face as usize]) {
        let next = points.len() as u32;
        points.entry(key(vertex as usize)).or_insert(next);
    }
    let point_of = parallel::map(vertex_count, VERTICES_PER_TASK, |vertex| points.get(&key(vertex)).copied());

    let mut edges: HashMap<[u32; 2], EdgeUse> = HashMap::default();
    let mut flat_faces = (0..).zip(flat_faces).peekable();
    for (face, triangle) in (0..).zip(triangles) {
        let flat_face = flat_faces.next_if(|&(_, &next)| next == face);
        let [a, b, c] = triangle.map(|vertex| point_of[vertex as usize]);
        for (from, to) in [a.zip(b), b.zip(c), c.zip(a)].into_iter().flatten() {
            let edge = edges.entry([from.min(to), from.max(to)]).or_default();
            match flat_face {
                Some((place, _)) => edge.flat_faces.push(place),
                None => edge.other_faces += 1,
            }
        }
    }
    edges.into_values().collect()
}

/// For each flat face, whether it is left after those with an edge to themselves have gone, one after another.
fn without_loose_faces(edges: &[EdgeUse], count: usize) -> Vec<bool> {
    let mut edges_of = vec![Vec::new(); count];
    for (index, edge) in edges.iter().enumerate() {
        for &face in &edge.flat_faces {
            edges_of[face as usize].push(index);
        }
    }
    let mut face_counts: Vec<usize> = edges.iter().map(|edge| edge.flat_faces.len() + edge.other_faces).collect();
    let mut open_edges: Vec<usize> = (0..edges.len()).filter(|&edge| face_counts[edge] == 1).collect();
    let mut is_kept = vec![true; count];
    while let Some(open) = open_edges.pop() {
        let Some(&face) = edges[open].flat_faces.iter().find(|&&face| is_kept[face as usize]) else { continue };
        is_kept[face as usize] = false;
        for &edge in &edges_of[face as usize] {
            face_counts[edge] -= 1;
            if face_counts[edge] == 1 {
                open_edges.push(edge);
            }
        }
    }
    is_kept
}
