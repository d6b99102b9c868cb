use super::*;
use raywright::glam::Vec4;

/// A square of points that are 1 apart, red where `x` is under half of its side and else blue, and then further lines.
fn grid(side: usize, further: &str) -> String {
    let point = |index: usize| {
        let color = if index % side < side / 2 { "255 0 0" } else { "0 0 255" };
        format!("{} {} 0 {color}\n", index % side, index / side)
    };
    let lines = (0..side * side).map(point).collect::<String>() + further;
    let properties = ["float x", "float y", "float z", "uchar red", "uchar green", "uchar blue"];
    let properties = properties.map(|property| format!("property {property}\n")).concat();
    format!("ply\nformat ascii 1.0\nelement vertex {}\n{properties}end_header\n{lines}", lines.lines().count())
}

#[test]
fn balls_touch_whatever_strays_and_repeats_there_are() {
    let further = "9000 0 0 0 0 0\nnan 0 0 0 0 0\n".to_owned() + &"3 3 0 0 0 0\n".repeat(500);
    for side in [30, 200] {
        let loaded = Sandbox::new().write("a.ply", grid(side, &further)).model("a.ply");
        assert_eq!(loaded.warnings.len(), 1);
        let balls = loaded.scene.meshes[0].exact.as_ref().unwrap();
        assert_eq!(balls.sphere_count(), side * side + 501);
        assert_eq!(balls.points()[1], Vec4::new(1.0, 0.0, 0.0, 0.5));
    }
}

#[test]
fn each_ball_has_the_colour_of_its_point() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ply", grid(30, ""));
    sandbox.run(&["render", "a.ply", "--size", "48x36", "--samples", "4", "-o", "a.png"]);
    let picture = image::open(sandbox.path("a.png")).unwrap().into_rgb8();
    let columns_of = |channel: usize| -> Vec<u32> {
        let has_hue = |pixel: &image::Rgb<u8>| pixel[channel] / 2 > pixel[1];
        picture.enumerate_pixels().filter(|(_, _, pixel)| has_hue(pixel)).map(|(x, _, _)| x).collect()
    };
    let [red, blue] = [0, 2].map(columns_of);
    assert!(red.len() > 50 && blue.len() > 50);
    assert!(red.iter().min() < blue.iter().min() && red.iter().max() < blue.iter().max());
}

#[test]
fn off_may_have_points_alone_and_obj_may_not() {
    let sandbox = Sandbox::new();
    let scene = sandbox.write("a.off", "OFF\n1 0 0\n1 2 3\n").model("a.off").scene;
    assert_eq!(scene.meshes[0].exact.as_ref().unwrap().sphere_count(), 1);
    sandbox.refuses("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n", &["no faces"]);
}
