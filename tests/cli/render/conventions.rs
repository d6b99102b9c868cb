//! Keys that let a scene follow the conventions of other renderers.

use super::shot::*;
use crate::support::Sandbox;
use glam::{Vec3, vec3};
use image::{Rgb, RgbImage};
use std::f32::consts::PI;
use std::io::Write;

/// A lamp over the half of the floor on the side of -X.
const LEFT_HALF: &str = "[[world.children]]; mesh = 'plane'; material = 'lamp'; scale = 10; translate = [-10, 0, 0]";
/// A square in the XZ plane. Its corners face +Y, and its normals -Y.
const CONTRARY: &str = "v -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nvn 0 -1 0\nf 1//1 2//1 3//1 4//1\n";

#[test]
fn a_camera_can_be_shifted_and_mirrored() {
    for (keys, row) in [
        ("", [1.0, 1.0, 0.0, 0.0]),
        ("mirror = true", [0.0, 0.0, 1.0, 1.0]),
        ("shift = [0.25, 0]", [1.0, 0.0, 0.0, 0.0]),
        ("shift = [0.25, 0]; mirror = true", [0.0, 1.0, 1.0, 1.0]),
    ] {
        render(&[&settings(4, 4, 0), &from_above(4.0), keys, LAMP_AND_BLACK, LEFT_HALF]).assert_row(1, &row, 0.0, keys);
    }
    let far_half = object("plane", "lamp", "scale = 10; translate = [0, 0, -10]");
    let raised = render(&[&settings(4, 4, 0), &from_above(4.0), "shift = [0, 0.25]", LAMP_AND_BLACK, &far_half]);
    assert_eq!([0, 1, 2, 3].map(|row| raised.pixel(0, row).x), [1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn a_drawing_follows_a_shifted_and_mirrored_camera() {
    let sandbox = Sandbox::new();
    let draw = |keys: &str, x: f32| {
        let cube = format!("[[world.children]]; mesh = 'box'; scale = 0.5; translate = [{x}, 0, 0]");
        write_scene(&sandbox, &[&settings(64, 1, 0), &from_above(4.0), keys, &cube]);
        sandbox.run(&["draw", "scene.toml", "-o", "drawing.svg"]);
        let text = String::from_utf8(sandbox.read("drawing.svg")).unwrap();
        ["8", "24", "40", "56"].map(|column| text.split(|letter: char| !letter.is_ascii_digit()).any(|it| it == column))
    };
    let on_the_left = draw("", -1.0);
    assert_ne!(draw("", 1.0), on_the_left);
    assert_eq!(draw("mirror = true", 1.0), on_the_left);
    assert_eq!(draw("shift = [0.5, 0]", 1.0), on_the_left);
}

#[test]
fn a_tent_reaches_an_eighth_over_the_edge_of_its_pixel() {
    let shot = render(&[&settings(4, 1024, 0).replace("box", "tent"), &from_above(4.0), LAMP_AND_BLACK, LEFT_HALF]);
    shot.assert_row(1, &[1.0, 0.875, 0.125, 0.0], 0.005, "tent");
}

#[test]
fn a_linear_spot_fades_with_the_angle() {
    let spot = "[[lights]]; type = 'spot'; position = [0, 1, 0]; direction = [0, -1, 0]; intensity = 1
        inner = 10; outer = 50; falloff = 'linear'";
    for (degrees, share) in [(5.0_f32, 1.0), (20.0, 0.75), (40.0, 0.25), (55.0, 0.0)] {
        let angle = degrees.to_radians();
        let found = render(&[&settings(1, 4, 1), &probe(angle.tan(), 0.0), FLOOR, spot]).mean();
        assert_near(found, share * RHO / PI * angle.cos().powi(3), 0.005, &format!("{degrees} degrees"));
    }
}

#[test]
fn a_thin_pane_reflects_from_both_its_faces() {
    let pane = made_of("pane", "type = 'glass'; thin = true; ior = 1.8", "plane", "scale = 3");
    let below = object("plane", "lamp", "scale = 50; translate = [0, -1, 0]");
    for cosine in [0.95_f32, 0.4] {
        let camera = along_ray(vec3((1.0 - cosine * cosine).sqrt(), cosine, 0.0), Vec3::ZERO);
        let found = render(&[&settings(4, 256, 4), &camera, LAMP_AND_BLACK, &pane, &below]).mean();
        let of_one_face = fresnel(cosine, 1.8);
        assert_near(found, (1.0 - of_one_face) / (1.0 + of_one_face), 0.01, &format!("at {cosine}"));
    }
}

#[test]
fn an_image_is_decoded_and_reduced_as_its_keys_say() {
    let sandbox = Sandbox::new();
    RgbImage::from_pixel(1, 1, Rgb([255, 128, 0])).save(sandbox.path("orange.png")).unwrap();
    let [code, decoded] = [128.0 / 255.0, 0.215_86];
    let as_number =
        |keys: &str| format!("{{ type = 'mix', colors = [0, 1], amount = {{ image = 'orange.png', {keys} }} }}");
    for (texture, green) in [
        ("{ image = 'orange.png' }".to_owned(), decoded),
        ("{ image = 'orange.png', encoding = 'linear' }".to_owned(), code),
        (as_number("channel = 'green'"), code),
        (as_number("channel = 'green', encoding = 'srgb'"), decoded),
        (as_number("channel = 'mean'"), (1.0 + code) / 3.0),
        (as_number("channel = 'luminance', encoding = 'srgb'"), 0.2126 + 0.7152 * decoded),
    ] {
        let glow = made_of("glow", &format!("color = 0; emission = {texture}"), "plane", "");
        let found = render_in(&sandbox, &[&settings(1, 1, 0), &from_above(1.0), &glow]).mean_color().y;
        assert_near(found, green, 1e-3, &texture);
    }
}

#[test]
fn a_matrix_lays_out_a_texture() {
    let swap = "matrix = [0, -1, 0, 1,  1, 0, 0, 0,  0, 0, 1, 0,  0, 0, 0, 1]";
    let glow = made_of("glow", &format!("color = 0; emission = {{ type = 'gradient', {swap} }}"), "plane", "");
    let shot = render(&[&settings(2, 64, 0), &from_above(2.0), &glow]);
    shot.assert_row(0, &[0.25, 0.25], 0.01, "the far row");
    shot.assert_row(1, &[0.75, 0.75], 0.01, "the near row");
}

#[test]
fn the_front_of_a_mesh_follows_its_keys() {
    let sandbox = Sandbox::new();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    write!(packed, "mtllib missing.mtl\nusemtl paint\n{CONTRARY}").unwrap();
    sandbox.write("square.obj.gz", packed.finish().unwrap());
    for (keys, seen) in
        [("", 1.0), ("front = 'normals'", 0.0), ("flip = true", 0.0), ("front = 'normals'; flip = true", 1.0)]
    {
        let mesh = format!("[meshes.square]; file = 'square.obj.gz'; materials = false; {keys}");
        let parts = [&settings(1, 1, 0), &from_above(1.0), LAMP_AND_BLACK, &mesh, &object("square", "lamp", "")];
        assert_eq!(render_in(&sandbox, &parts).mean(), seen, "{keys}");
        sandbox.run(&["check", "scene.toml", "--strict"]);
    }
}

#[test]
fn copies_come_from_an_array_of_matrices() {
    let sandbox = Sandbox::new();
    let write = |shape: &str, shifts: &[f32]| {
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}\n");
        let mut bytes = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat();
        let matrix = |&x: &f32| [0.5, 0.0, 0.0, x, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0];
        bytes.extend(shifts.iter().flat_map(matrix).flat_map(f32::to_le_bytes));
        sandbox.write("places.npy", bytes);
    };
    let parts =
        [&settings(4, 4, 0), &from_above(4.0), LAMP_AND_BLACK, &object("plane", "lamp", "copies = 'places.npy'")];
    write("(2, 3, 4)", &[-1.5, 0.5]);
    render_in(&sandbox, &parts).assert_row(0, &[1.0, 0.0, 1.0, 0.0], 0.0, "copies");
    write("(3, 3, 4)", &[-1.5, 0.5]);
    sandbox.expect(2, &["check", "scene.toml"]).says(&["places.npy", "ends before its 3 matrices"]);
    write("(1, 3, 4)", &[f32::NAN]);
    sandbox.expect(2, &["check", "scene.toml"]).says(&["matrix 0 is not finite"]);
}

#[test]
fn a_serialized_file_gives_one_part_or_all() {
    let mut file = Vec::new();
    let mut offsets = Vec::new();
    for side in [1.0_f32, 2.0] {
        offsets.extend((file.len() as u64).to_le_bytes());
        file.extend([0x1c, 0x04, 4, 0]);
        let mut mesh = flate2::write::ZlibEncoder::new(&mut file, Default::default());
        mesh.write_all(b"\0\x10\0\0corner\0").unwrap();
        mesh.write_all([3_u64, 1].map(u64::to_le_bytes).as_flattened()).unwrap();
        mesh.write_all([0.0, 0.0, 0.0, side, 0.0, 0.0, 0.0, side, 0.0].map(f32::to_le_bytes).as_flattened()).unwrap();
        mesh.write_all([0_u32, 1, 2].map(u32::to_le_bytes).as_flattened()).unwrap();
        mesh.finish().unwrap();
    }
    file.extend([offsets, 2_u32.to_le_bytes().to_vec()].concat());
    let sandbox = Sandbox::new();
    sandbox.write("two.serialized", &file);
    assert_eq!(sandbox.run(&["info", "two.serialized", "--json"]).json()["area"], 2.5);
    write_scene(&sandbox, &["[meshes.one]; file = 'two.serialized'; part = 1; [world]; mesh = 'one'"]);
    assert_eq!(sandbox.run(&["info", "scene.toml", "--json"]).json()["area"], 2.0);
    sandbox.expect(2, &["info", "scene.toml", "-D", "meshes.one.part=2"]).says(&["there is no part 2"]);
    for length in [3, 20, file.len() - 1] {
        sandbox.write("two.serialized", &file[..length]).expect(2, &["info", "two.serialized"]);
    }
}

#[test]
fn with_flat_shadows_a_face_that_is_turned_from_the_light_is_dark() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.obj", ellipsoid(glam::DVec3::ONE, [4, 2], 1.0));
    // Just behind the face in view, but before the normal at the point that is seen.
    let sun = "[[lights]]; type = 'sun'; direction = [0.6, -1, 0.6]; irradiance = 1";
    let shot = |keys: &str| {
        let ball = made_of("white", "color = 1", "ball.obj", "");
        render_in(
            &sandbox,
            &[&settings(1, 4, 1), keys, &along_ray(vec3(0.1, 5.0, 0.1), vec3(0.1, 0.0, 0.1)), sun, &ball],
        )
    };
    assert!(shot("").mean() > 0.1);
    assert_eq!(shot("flat_shadows = true").mean(), 0.0);
}

#[test]
fn relief_can_shadow_itself() {
    let slope = "bump_map = { type = 'gradient', mapping = 'position', offset = [0.5, 0, 0] }; relief_strength = 1";
    let shot = |keys: &str| {
        let ground = made_of("rough", &format!("{slope}; {keys}"), "plane", "");
        render(&[&settings(1, 4, 1), &probe(0.0, 0.0), SUN, &ground]).mean()
    };
    // The squared tangents of the tilt and of the light's angle are 1 and 3.
    let share = 2.0 / (1.0 + (1.0_f32 + 3.0 / 8.0).sqrt());
    assert_near(shot("relief_shadowing = true") / shot(""), share, 0.005, "the share that is left");
}

#[test]
fn a_matrix_turns_a_physical_sky_with_its_sun() {
    let shot = |sky: &str, placement: &str, from: Vec3| {
        let ground = made_of("ground", "color = 0.5", "plane", placement);
        render(&[&settings(1, 1024, 1), &along_ray(from, Vec3::ZERO), "[environment]; sun = [90, 40]", sky, &ground])
            .mean()
    };
    let z_up = "matrix = [1, 0, 0, 0,  0, 0, -1, 0,  0, 1, 0, 0,  0, 0, 0, 1]";
    let upright = shot("", "", Vec3::Y);
    assert_near(shot(z_up, z_up, Vec3::Z), upright, 0.02, "turned");
    assert!(shot("sun_strength = 0", "", Vec3::Y) < 0.3 * upright);
}

#[test]
fn a_camera_with_a_direction_has_its_target_at_what_it_sees() {
    let camera = "[camera]; from = [0, 0, 9]; direction = [0, 0, -0.1]";
    let scene = load_in(&Sandbox::new(), &[camera, "[world]; mesh = 'box'; translate = [0, 0, 2]"]);
    assert!(scene.camera.unwrap().at.abs_diff_eq(glam::DVec3::new(0.0, 0.0, 2.0), 1e-9));
}

#[test]
fn a_foreign_scene_is_tested_once_it_is_named_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    let scene = "Film \"rgb\" \"integer xresolution\" 8 \"integer yresolution\" 8\nWorldBegin\nInclude \"part.pbrt\"\n";
    sandbox.write("a.pbrt", scene).write("part.pbrt", "LightSource \"infinite\"\nTranslate 0 0 5\nShape \"sphere\"\n");
    sandbox.run(&["test", "a.pbrt", "--update"]);
    sandbox.run(&["test", "."]);
    sandbox
        .write("part.pbrt", "LightSource \"infinite\"\nTranslate 0 0 3\nShape \"sphere\"\n")
        .expect(1, &["test", "."]);
    sandbox.expect(2, &["render", "--stats", "a.pbrt", "part.pbrt"]);
    assert_eq!(sandbox.read("a.pbrt"), scene.as_bytes());
}
