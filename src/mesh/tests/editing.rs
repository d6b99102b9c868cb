use super::*;
use crate::math::area_vector;
use glam::DVec3;

#[track_caller]
fn assert_is_one_closed_surface(mesh: &Mesh, genus: i64) {
    let topology = Topology::of(mesh);
    assert_eq!(topology.genus, Some(genus));
    assert_eq!(topology.components, 1);
    assert_eq!(topology.boundary_loops, 0);
    assert_eq!(topology.misoriented_edges, 0);
}

pub fn normal(mesh: &Mesh, face: usize) -> Vec3 {
    area_vector(&mesh.corners(face).map(DVec3::from)).as_vec3()
}

fn uv_area(mesh: &Mesh) -> f32 {
    let corners = mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.uvs[vertex as usize]));
    corners.map(|[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum()
}

fn has_vertex(mesh: &Mesh, place: Vec3) -> bool {
    mesh.positions.iter().any(|position| position.abs_diff_eq(place, 1e-6))
}

#[test]
fn subdivision_uses_loops_weights_inside_and_a_spline_at_the_boundary() {
    let positions = [Vec3::AXES, Vec3::AXES.map(|axis| -axis)].concat();
    let upper = vec![[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2]];
    let finer = subdivide(&Mesh::new(positions, upper), 1, &mut forbid).unwrap();
    // With four neighbours, each weighs 31/256.
    assert!(has_vertex(&finer, Vec3::Z * (1.0 - 4.0 * 31.0 / 256.0)));
    assert!(has_vertex(&finer, Vec3::new(0.375, 0.0, 0.375)));
    assert!(has_vertex(&finer, Vec3::X * 0.75) && has_vertex(&finer, Vec3::new(0.5, 0.5, 0.0)));
}

#[test]
fn subdivision_keeps_seams_closed_and_carries_uvs_and_materials() {
    let mut coarse = torus(4);
    coarse.slots = (0..coarse.triangles.len() as u32).map(|face| face % 3).collect();
    let finer = subdivide(&coarse, 2, &mut forbid).unwrap();
    assert_is_one_closed_surface(&finer, 1);
    assert!((uv_area(&finer) - 1.0).abs() < 1e-5);
    assert!(finer.slots.chunks(16).map(|parts| parts[15]).eq(coarse.slots.iter().copied()));
    assert!(subdivide(&coarse, 40, &mut forbid).unwrap_err().message().contains("over the limit"));
}

#[test]
fn the_winding_of_faces_does_not_change_their_subdivision() {
    let clean = subdivide(&torus(4), 1, &mut forbid).unwrap();
    let mixed = subdivide(&with_turned_faces(torus(4), 3), 1, &mut forbid).unwrap();
    assert!(mixed.positions.iter().all(|&position| has_vertex(&clean, position)));
}

#[test]
fn what_is_no_manifold_is_edited_with_a_warning_and_does_not_tear() {
    for mesh in [mobius_strip(), bow_tie(), voxels(&[[0, 0, 0], [1, 1, 0]]), voxels(&[[0; 3], [1; 3]])] {
        let mut warnings = Vec::new();
        let finer = subdivide(&mesh, 3, &mut |warning| warnings.push(warning)).unwrap();
        let coarser = simplify(&finer, finer.triangles.len() / 3, &mut |warning| warnings.push(warning)).unwrap();
        assert!(warnings.len() == 2 && warnings.iter().all(|warning| warning.message().contains("cut at")));
        let before = Topology::of(&mesh);
        let fine = Topology::of(&finer);
        assert_eq!(fine.euler, before.euler);
        assert_eq!(fine.boundary_edges, 8 * before.boundary_edges);
        let coarse = Topology::of(&coarser);
        assert_eq!(coarse.euler, before.euler);
        assert_eq!(coarse.closed, before.closed);
    }
}

#[test]
fn tangles_can_be_edited() {
    for mut mesh in (0..200).map(tangle) {
        let finer = subdivide(&mesh, 1, &mut drop).unwrap();
        assert_eq!(finer.triangles.len(), 4 * Topology::of(&mesh).faces);
        for source in [&mesh, &finer] {
            simplify(source, 1, &mut drop).unwrap().validate().unwrap();
        }
        repair(&mut mesh).unwrap();
        assert_eq!(Topology::of(&mesh).faces, mesh.triangles.len());
    }
}

#[test]
fn a_simplified_sphere_stays_round_and_faces_outwards() {
    for (target, most_error) in [(600, 0.012), (60, 0.12)] {
        let coarser = simplify(&sphere(5), target, &mut forbid).unwrap();
        assert_eq!(coarser.triangles.len(), target);
        assert_is_one_closed_surface(&coarser, 0);
        assert!(coarser.positions.iter().all(|position| position.length() < 1.0 + most_error));
        assert!(
            (0..target).all(|face| normal(&coarser, face).normalize().dot(coarser.corners(face)[0]) > 1.0 - most_error)
        );
    }
}

#[test]
fn simplification_stops_before_it_changes_the_genus() {
    for (mesh, genus) in [(sphere(3), 0), (torus(12), 1), (subdivide(&double_torus(), 2, &mut forbid).unwrap(), 2)] {
        let mut warnings = 0;
        let coarser = simplify(&mesh, 1, &mut |_| warnings += 1).unwrap();
        assert_is_one_closed_surface(&coarser, genus);
        assert_eq!(warnings, 1);
        assert!(coarser.triangles.len() < 80, "{} for genus {genus}", coarser.triangles.len());
    }
}

#[test]
fn simplification_keeps_seams_and_the_texture_in_place() {
    let coarser = simplify(&torus(40), 500, &mut forbid).unwrap();
    assert_is_one_closed_surface(&coarser, 1);
    assert!((uv_area(&coarser) - 1.0).abs() < 1e-5);
    let slip = |(at, uv): (&Vec3, &Vec2)| at.truncate().angle_to(Vec2::from_angle(uv.x * TAU)).abs();
    let worst = coarser.positions.iter().zip(&coarser.uvs).map(slip).fold(0.0, f32::max);
    // Edges are now over half a unit long, so this is under a tenth of one where the ring is narrowest.
    assert!(worst < 0.05, "the texture slips by {worst} radians");
}

#[test]
fn simplification_keeps_boundaries_and_the_borders_of_materials() {
    let mut mesh = square(32);
    let is_inner = |face| mesh.corners(face).iter().all(|corner| (corner.truncate() - 0.5).abs().max_element() <= 0.25);
    mesh.slots = (0..mesh.triangles.len()).map(|face| u32::from(is_inner(face))).collect();
    let coarser = simplify(&mesh, 20, &mut forbid).unwrap();
    let area = |slot| -> f32 {
        (0..coarser.slots.len())
            .filter(|&face| coarser.slot(face) == slot)
            .map(|face| normal(&coarser, face).z.abs())
            .sum()
    };
    assert!((area(0) - 0.75).abs() < 1e-6 && (area(1) - 0.25).abs() < 1e-6);
    assert!(coarser.positions.iter().zip(&coarser.uvs).all(|(at, uv)| at.abs_diff_eq(uv.extend(0.0), 1e-5)));
}

#[test]
fn a_finely_divided_box_comes_back_to_its_corners() {
    let mut mesh = voxels(&(0..125).map(|cell| [cell % 5, cell / 5 % 5, cell / 25]).collect::<Vec<_>>());
    mesh.crease_normals(30.0);
    let coarser = simplify(&mesh, 12, &mut forbid).unwrap();
    assert!(coarser.positions.iter().all(|position| (position - 2.0).abs().abs_diff_eq(Vec3::splat(2.5), 1e-5)));
    assert!(coarser.has_hard_edges());
}
