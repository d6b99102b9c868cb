use super::editing::normal;
use super::*;
use fastrand::Rng;

fn inside_out(mesh: Mesh) -> Mesh {
    with_turned_faces(mesh, 1)
}

fn placed(mut mesh: Mesh, scale: f32, center: Vec3) -> Mesh {
    for position in &mut mesh.positions {
        *position = *position * scale + center;
    }
    mesh
}

fn volume(mesh: &Mesh) -> f64 {
    Topology::of(mesh).volume.expect("a closed mesh")
}

/// A cube whose sides are cut along the same diagonals as those of its neighbours.
fn block() -> Mesh {
    let corners = (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 })));
    let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Mesh::new(corners.collect(), quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}

/// Solids on a grid that touch at faces, edges and corners. Some are hollow, and some of those hold another.
fn sound_solids(random: &mut Rng, may_touch: bool) -> Mesh {
    let mut parts = Vec::new();
    for cell in 0..27 {
        if cell > 0 && random.u8(..3) == 0 {
            continue;
        }
        let center = Vec3::from([cell % 3, cell / 3 % 3, cell / 9].map(|step: u8| f32::from(step)));
        let size = if may_touch { 1.0 } else { 0.875 };
        parts.push(placed(if random.bool() { block() } else { cube() }, size, center));
        let layers = random.u8(..3);
        if layers > 0 {
            parts.push(placed(inside_out(sphere(1)), 0.4, center));
        }
        if layers > 1 {
            parts.push(placed(cube(), 0.2, center));
        }
    }
    let mut mesh = joined(parts);
    random.shuffle(&mut mesh.triangles);
    mesh
}

#[test]
fn repair_welds_drops_and_turns() {
    let mut mesh = with_turned_faces(with_turned_faces(cube(), 1), 4);
    mesh.triangles.extend([mesh.triangles[0], [0, 0, 1]]);
    let repairs = repair(&mut mesh).unwrap();
    assert_eq!(repairs, Repairs { welded_vertices: 16, degenerate_faces: 1, repeated_faces: 1, turned_faces: 9 });
    assert!((0..12).all(|face| normal(&mesh, face).dot(mesh.corners(face)[0]) > 0.0));
    assert_eq!(repair(&mut mesh).unwrap(), Repairs::default());
}

#[test]
fn repair_leaves_cavities_and_sheets_as_they_face() {
    let turned = |mut mesh: Mesh| repair(&mut mesh).unwrap().turned_faces;
    assert_eq!(turned(joined([sphere(2), inside_out(cube())])), 0);
    assert_eq!(turned(joined([torus(8), inside_out(cube())])), 12);
    assert_eq!([square(2), with_turned_faces(square(2), 1), with_turned_faces(square(2), 8)].map(turned), [0, 0, 1]);
}

#[test]
fn a_sound_mesh_keeps_every_face_as_it_is() {
    for seed in 0..60 {
        let sound = sound_solids(&mut Rng::with_seed(seed), true);
        let mut mesh = sound.clone();
        repair(&mut mesh).unwrap();
        let faces = |mesh: &Mesh| Vec::from_iter((0..mesh.triangles.len()).map(|face| mesh.corners(face)));
        assert!(faces(&mesh) == faces(&sound), "seed {seed}");
    }
}

#[test]
fn spoiled_solids_get_their_volume_back() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let sound = sound_solids(&mut random, false);
        let mut mesh = if random.bool() { inside_out(sound.clone()) } else { sound.clone() };
        // Loose triangles, each rounded in its own way; one of them turned, and some repeated.
        let mut jitter = || 2e-6 * (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5);
        let corners = mesh.triangles.as_flattened().iter().map(|&vertex| mesh.positions[vertex as usize] + jitter());
        let count = mesh.triangles.len() as u32;
        mesh = Mesh::new(corners.collect(), (0..count).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect());
        mesh.triangles[0].reverse();
        mesh.triangles.extend_from_within(..5);

        assert_eq!(repair(&mut mesh).unwrap().repeated_faces, 5, "seed {seed}");
        assert!((volume(&mesh) - volume(&sound)).abs() < 1e-3, "seed {seed}");
        assert_eq!(Topology::of(&mesh).misoriented_edges, 0, "seed {seed}");
    }
}

#[test]
fn solids_that_share_a_wall_keep_it_when_they_are_repeated_or_inside_out() {
    let pair = || joined([block(), placed(block(), 1.0, Vec3::X)]);
    for mut mesh in [joined([pair(), pair()]), inside_out(pair())] {
        repair(&mut mesh).unwrap();
        assert_eq!(mesh.triangles.len(), 24);
        assert!((volume(&mesh) - 2.0).abs() < 1e-6);
    }
}

#[test]
fn solids_that_share_a_wall_are_mended_when_one_is_repeated_or_any_face_is_reversed() {
    let pair = || joined([block(), placed(block(), 1.0, Vec3::X)]);
    let with_reversed = |face: usize| {
        let mut mesh = pair();
        mesh.triangles[face].reverse();
        mesh
    };
    for mut mesh in (0..24).map(with_reversed).chain([joined([pair(), block()])]) {
        repair(&mut mesh).unwrap();
        assert_eq!(mesh.triangles.len(), 24);
        assert!((volume(&mesh) - 2.0).abs() < 1e-6);
    }
}

#[test]
fn a_core_that_fills_a_cavity_stays() {
    let skin = || placed(block(), 3.0, Vec3::ZERO);
    for parts in [[skin(), inside_out(block()), block()], [block(), skin(), inside_out(block())]] {
        let repairs = repair(&mut joined(parts)).unwrap();
        assert_eq!([repairs.repeated_faces, repairs.turned_faces], [0, 0]);
    }
    let mut beside = joined([placed(block(), 1.0, 3.0 * Vec3::X), inside_out(block()), block()]);
    assert_eq!(repair(&mut beside).unwrap().repeated_faces, 12);
}

#[test]
fn only_a_vast_shell_that_faces_inwards_is_a_sky() {
    for (size, turned_faces) in [(9.0, 24), (11.0, 12)] {
        let mut mesh = joined([placed(inside_out(block()), size, Vec3::ZERO), block()]);
        assert_eq!(repair(&mut mesh).unwrap().turned_faces, turned_faces);
    }
}

#[test]
fn two_sided_faces_become_one_and_furniture_is_no_cavity() {
    for one_side in [square(3), sphere(2)] {
        let mut mesh = joined([one_side.clone(), inside_out(one_side.clone())]);
        assert_eq!(repair(&mut mesh).unwrap().repeated_faces, one_side.triangles.len());
    }
    let mut room = joined([placed(inside_out(cube()), 3.0, Vec3::Y), cube()]);
    assert_eq!(repair(&mut room).unwrap().turned_faces, 12);
}

#[test]
fn the_poles_of_a_ball_are_welded_and_a_thin_ribbon_is_not() {
    let around = |step: u32| Vec2::from_angle(step as f32 * TAU / 16.0);
    let mut ball = sheet([16, 8], |u, v| (around(u) * around(v).y).extend(-around(v).x));
    assert!(!Topology::of(&ball).closed);
    repair(&mut ball).unwrap();
    assert_eq!(Topology::of(&ball).genus, Some(0));
    assert!(volume(&ball) > 3.5);

    let mut ribbon = sheet([4, 1], |x, y| Vec3::new(x as f32, y as f32 * 1e-5, 0.0));
    assert_eq!(repair(&mut ribbon).unwrap(), Repairs::default());
}
