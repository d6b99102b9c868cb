//! `raywright draw`. That drawings agree with ray casting is tested beside the code.

use crate::support::{Sandbox, repository};
use raywright::glam::Vec2;
use serde_json::Value;

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!(" {name}=\"")).unwrap().1.split_once('"').unwrap().0
}

/// The brightest channel of the last polygon that covers a point.
fn hue_at(svg: &str, point: Vec2) -> Option<usize> {
    let covers = |element: &&str| {
        let numbers: Vec<f32> = attribute(element, "points").split([' ', ',']).map(|n| n.parse().unwrap()).collect();
        let corners: Vec<_> = numbers.chunks(2).map(|pair| Vec2::from_slice(pair) - point).collect();
        corners.iter().zip(corners.iter().cycle().skip(1)).all(|(from, &to)| from.perp_dot(to) >= 0.0)
    };
    let fill = attribute(svg.lines().filter(|line| line.starts_with("<polygon")).rfind(covers)?, "fill");
    (0..3).max_by_key(|channel| &fill[1 + 2 * channel..][..2])
}

#[test]
fn each_of_three_bars_lies_over_the_next() {
    let sandbox = Sandbox::new();
    let scene = repository("scenes/three-bars.toml");
    let report = sandbox.run(&["draw", &scene, "--stats"]).stdout;
    assert!(["nodes culled", "cuts", "depth", "least-cut"].iter().all(|word| report.contains(word)), "{report}");
    let svg = text(&sandbox, "three-bars.svg");
    let crossings = [Vec2::new(153.0, 411.0), Vec2::new(300.0, 160.0), Vec2::new(447.0, 411.0)];
    assert_eq!(crossings.map(|point| hue_at(&svg, point)), [Some(0), Some(2), Some(1)]);
    assert_eq!(hue_at(&svg, Vec2::new(300.0, 325.0)), None);
}

#[test]
fn styles_choose_faces_and_lines_whatever_the_threads() {
    let sandbox = Sandbox::new();
    let scene = repository("scenes/bicycle.toml");
    for (style, elements) in [("shaded", [true, false]), ("lines", [false, true]), ("outlined", [true, true])] {
        let [one, three] = ["1", "3"].map(|threads| {
            sandbox.run(&["draw", &scene, "-o", "a.svg", "--size", "300x200", "--style", style, "--threads", threads]);
            text(&sandbox, "a.svg")
        });
        assert!(one == three && attribute(&one, "viewBox") == "0 0 300 200");
        assert_eq!(["<polygon", "<polyline"].map(|element| one.contains(element)), elements);
    }
}

/// Ten to the twelfth boxes in a plane, three units apart.
fn vast_field(camera: &str) -> String {
    let level = |level: u32| {
        let below = level - 1;
        let step = 3 * 10_u32.pow(below);
        format!(
            "[nodes.n{level}]\nchildren = ['n{below}']\nrepeat = {{ count = [10, 10, 1], step = [{step}, {step}, 0] }}\n"
        )
    };
    let levels: String = (1..=6).map(level).collect();
    format!("[camera]\n{camera}\n[world]\nchildren = ['n6']\n[nodes.n0]\nmesh = 'box'\n{levels}")
}

#[test]
fn culling_finds_the_few_instances_in_view_among_very_many() {
    let sandbox = Sandbox::new();
    sandbox.write("field.toml", vast_field("from = [3000, 3000, 20]\nat = [3000, 3000, 0]"));
    sandbox.run(&["draw", "field.toml", "--stats", "stats.json"]);
    let stats: Value = serde_json::from_slice(&sandbox.read("stats.json")).unwrap();
    assert!((1000..10_000).contains(&stats["nodes_culled"].as_u64().unwrap()), "{stats}");
    assert!((300..600).contains(&stats["triangles_in_view"].as_u64().unwrap()), "{stats}");
    assert_eq!(stats["strategies"].as_array().unwrap().len(), 5);
}

#[test]
fn too_much_in_view_is_refused_with_advice() {
    let sandbox = Sandbox::new();
    sandbox.write("field.toml", vast_field("from = [0, 0, 1e6]\nat = [0, 0, 0]"));
    sandbox.expect(2, &["draw", "field.toml"]).says(&["over the limit", "mesh simplify"]);
    sandbox.expect(2, &["mesh", "repair", "field.toml", "-o", "all.obj"]).says(&["over the limit"]);
    sandbox.expect(2, &["draw", "field.toml", "-o", "field.png"]).says(&[".svg"]);
    assert!(!sandbox.path("field.svg").exists());
}

#[test]
fn an_empty_view_gives_an_empty_page_and_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("away.toml", "[camera]\nfrom = [0, 0, 5]\nat = [0, 0, 9]\n[world]\nmesh = 'box'\n");
    sandbox.run(&["draw", "away.toml", "--background", "transparent"]).says(&["nothing is in"]);
    assert_eq!(text(&sandbox, "away.svg").lines().count(), 2);
}
