use super::*;
use std::collections::BTreeMap;

#[test]
fn known_surfaces_have_their_topology() {
    let facts = |mesh: Mesh| {
        let counts = Topology::of(&mesh);
        (counts.euler, counts.genus, counts.components, counts.boundary_loops, counts.closed, counts.orientable)
    };
    assert_eq!(facts(sphere(2)), (2, Some(0), 1, 0, true, true));
    assert_eq!(facts(torus(5)), (0, Some(1), 1, 0, true, true));
    assert_eq!(facts(with_turned_faces(torus(5), 3)), (0, Some(1), 1, 0, true, true));
    assert_eq!(facts(double_torus()), (-2, Some(2), 1, 0, true, true));
    assert_eq!(facts(joined([torus(4), sphere(1)])).1, Some(1));
    assert_eq!(facts(square(3)), (1, Some(0), 1, 1, false, true));
    assert_eq!(facts(mobius_strip()), (0, None, 1, 1, false, false));
    assert_eq!(facts(bow_tie()), (1, None, 2, 2, false, true));
    assert_eq!(facts(Mesh::default()), (0, Some(0), 0, 0, true, true));
}

#[test]
fn volumes_and_offenders_are_found() {
    assert!((Topology::of(&double_torus()).volume.unwrap() - 13.0).abs() < 1e-12);
    assert!((Topology::of(&with_turned_faces(cube(), 1)).volume.unwrap() + 1.0).abs() < 1e-12);
    assert_eq!(Topology::of(&square(2)).volume, None);
    assert_eq!(Topology::of(&bow_tie()).offenders.non_manifold_vertices, [[0.0; 3]]);
    let hinged = Topology::of(&voxels(&[[0, 0, 0], [1, 1, 0]]));
    assert_eq!((hinged.non_manifold_edges, hinged.non_manifold_vertices, hinged.components), (1, 0, 1));
    assert!(hinged.offenders.non_manifold_edges[0].iter().all(|end| end[..2] == [0.5; 2]));
}

#[test]
fn edge_counts_equal_those_by_brute_force() {
    for mesh in (0..200).map(tangle) {
        let mut faces_at = BTreeMap::<_, usize>::new();
        let faces = (0..mesh.triangles.len()).map(|face| mesh.corners(face).map(|at| at.to_array().map(f32::to_bits)));
        for [a, b, c] in faces.filter(|[a, b, c]| a != b && b != c && c != a) {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                *faces_at.entry([from.min(to), from.max(to)]).or_default() += 1;
            }
        }
        let edges_with = |faces| faces_at.values().filter(|&&count| count == faces).count();
        let counts = Topology::of(&mesh);
        assert_eq!(counts.edges, faces_at.len());
        assert_eq!(counts.boundary_edges, edges_with(1));
        assert_eq!(counts.non_manifold_edges, faces_at.len() - edges_with(1) - edges_with(2));
    }
}

#[test]
fn every_structure_is_sound_and_gives_any_mesh_back() {
    let known = [torus(5), with_turned_faces(torus(4), 3), mobius_strip(), bow_tie(), double_torus(), Mesh::default()];
    for mesh in known.into_iter().chain((0..200).map(tangle)) {
        let neighbors = NeighborMesh::new(&mesh);
        let winged = WingedMesh::new(&mesh);
        let halves = HalfEdgeMesh::new(mesh.clone());
        assert!(neighbors.is_sound() && winged.is_sound() && halves.is_sound(), "{mesh:?}");
        assert!([neighbors.to_mesh(), winged.to_mesh(), halves.into_mesh()].iter().all(|back| *back == mesh));
    }
}

#[test]
fn a_huge_fan_is_handled() {
    const FACES: u32 = 100_000;
    let positions = (0..FACES).map(|step| turn(step, FACES).extend(0.0)).chain([Vec3::Z]).collect();
    let fan = Mesh::new(positions, (0..FACES).map(|step| [FACES, step, (step + 1) % FACES]).collect());
    assert_eq!(Topology::of(&fan).genus, Some(0));
    assert_eq!(WingedMesh::new(&fan).edges_at(VertexId(FACES)).count(), FACES as usize);
    assert_eq!(simplify(&fan, 100, &mut forbid).unwrap().triangles.len(), 100);
}

#[test]
fn creases_part_normals_and_seams_do_not() {
    let mut sharp = cube();
    sharp.weld();
    let mut smooth = sharp.clone();
    sharp.crease_normals(89.0);
    smooth.crease_normals(90.0);
    assert_eq!(sharp.positions.len(), 24);
    assert_eq!(smooth.positions.len(), 8);
    assert!(sharp.normals.iter().all(|normal| normal.abs().max_element() > 0.999_99));
    assert!(smooth.normals.iter().zip(&smooth.positions).all(|(normal, at)| normal.abs_diff_eq(at.normalize(), 1e-6)));

    let mut ring = torus(12);
    ring.crease_normals(60.0);
    assert!(ring.has_normals() && !ring.has_hard_edges());
}
