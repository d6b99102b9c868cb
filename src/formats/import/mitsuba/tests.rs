//! What whole scenes translate to.

use crate::formats::Files;
use crate::formats::import::translate;
use crate::{ErrorKind, Result};
use std::path::Path;

struct Translated {
    toml: String,
    /// Each starts with its line, or with 0.
    warnings: Vec<String>,
}

impl Translated {
    #[track_caller]
    fn has(&self, parts: &[&str]) {
        for part in parts {
            assert!(self.toml.contains(part), "no {part:?} in:\n{}", self.toml);
        }
    }

    #[track_caller]
    fn number(&self, key: &str) -> f64 {
        let value = self.toml.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = "));
        value.unwrap_or_else(|| panic!("no {key:?} in:\n{}", self.toml)).parse().unwrap()
    }
}

/// The first file is the scene.
fn translate_files(files: &[(&str, &str)], parameters: &[(&str, &str)]) -> Result<Translated> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let loaded = Files::default();
    let translation = translate(&folder.path().join(files[0].0), parameters, &loaded)?;
    let (toml, _) = translation.to_toml("files", &|name| Ok(name.replace('\\', "/")))?;
    let warnings = loaded.finish().1;
    Ok(Translated {
        toml,
        warnings: warnings
            .iter()
            .map(|warning| format!("{}: {}", warning.line().unwrap_or(0), warning.message()))
            .collect(),
    })
}

fn scene(version: &str, contents: &str) -> String {
    format!("<scene version='{version}'>{contents}</scene>")
}

fn modern(contents: &str) -> Result<Translated> {
    translate_files(&[("a.xml", &scene("3.0.0", contents))], &[])
}

fn legacy(contents: &str) -> Result<Translated> {
    translate_files(&[("a.xml", &scene("0.6.0", contents))], &[])
}

#[test]
fn a_crop_keeps_its_place_in_the_view() {
    let film = "<film type='hdrfilm'><integer name='width' value='200'/><integer name='height' value='100'/>
        <integer name='cropWidth' value='100'/><integer name='cropHeight' value='50'/></film>";
    let found = legacy(&format!("<sensor type='perspective'><float name='fov' value='90'/>{film}</sensor>")).unwrap();
    found.has(&["size = [100, 50]", "shift = [-1, 0.5]"]);
    assert!((found.number("fov") - 2.0 * libm::atan(0.25).to_degrees()).abs() < 1e-9);
}

#[test]
fn defaults_follow_the_version() {
    let contents = "<shape type='sphere'><bsdf type='conductor'/></shape>";
    modern(contents).unwrap().has(&["eta = 0", "bounces = 1024"]);
    legacy(contents).unwrap().has(&["metal = \"copper\"", "bounces = 1\n"]);
}

#[test]
fn only_a_two_sided_bsdf_has_no_black_back() {
    modern("<shape type='cube'/>").unwrap().has(&["back = \"black\""]);
    let both = modern("<shape type='cube'><bsdf type='twosided'><bsdf type='diffuse'/></bsdf></shape>").unwrap();
    assert!(!both.toml.contains("back ="));
}

#[test]
fn parameters_override_defaults_and_must_be_used() {
    let text = scene(
        "3.0.0",
        "<default name='n' value='3'/><integrator type='path'><integer name='max_depth' value='$n'/></integrator>",
    );
    let bounces = |parameters| translate_files(&[("a.xml", &text)], parameters).map(|found| found.number("bounces"));
    assert_eq!(bounces(&[]), Ok(2.0));
    assert_eq!(bounces(&[("n", "7")]), Ok(6.0));
    assert_eq!(bounces(&[("m", "7")]).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn files_are_found_by_paths_and_beside_what_includes_them() {
    let main = scene("3.0.0", "<path value='far'/><include filename='parts/b.xml'/><bsdf type='plastic' id='later'/>");
    let shape =
        |file: &str| format!("<shape type='ply'><string name='filename' value='{file}'/><ref id='later'/></shape>");
    let part = scene("3.0.0", &["x.ply", "y.ply", "z.ply"].map(shape).concat());
    let files = [("a.xml", &*main), ("parts/b.xml", &part), ("far/x.ply", ""), ("parts/y.ply", ""), ("z.ply", "")];
    translate_files(&files, &[]).unwrap().has(&["\"far/x.ply\"", "\"parts/y.ply\"", "\"z.ply\"", "[materials.later]"]);
}

#[test]
fn what_is_not_rendered_is_named_once_with_its_line() {
    let found = modern(
        "<bsdf type='measured' id='unused'/>
        <shape type='sdfgrid'><float name='a' value='1'/></shape><shape type='sdfgrid'/>
        <shape type='sphere'><float name='radiuss' value='2'/></shape>
        <thing/>",
    );
    let expected = [
        "2: the shape `sdfgrid` is not supported: it is left out",
        "3: `radiuss` of the shape `sphere` is ignored",
        "4: the element `<thing>` is unknown, and is left out",
    ];
    assert_eq!(found.unwrap().warnings, expected);
}

#[test]
fn errors_have_their_file_and_line() {
    for (bad, message) in [
        ("<float name='a' value='nan'/>", "a finite number"),
        ("<shape type='sphere'><string name='radius' value='big'/></shape>", "must be a number"),
        ("<shape type='sphere'><ref id='none'/></shape>", "`none`"),
        ("<bsdf type='twosided' id='a'><ref id='a'/></bsdf>", "refers to itself"),
        ("<include filename='b.xml'/>", "includes itself"),
        ("<shape type='cube'></bsdf>", "bad XML"),
        ("<shape type='cube'><transform name='to_world'><matrix value='1 2'/></transform></shape>", "9 or 16"),
    ] {
        let part = scene("3.0.0", &format!("\n\n{bad}\n"));
        let files = [("a.xml", &*scene("3.0.0", "<include filename='b.xml'/>")), ("b.xml", &part)];
        let error = translate_files(&files, &[]).err().unwrap();
        assert!(error.message().contains(message), "{error}");
        assert_eq!(
            (error.path().and_then(Path::file_name), error.line()),
            (Some("b.xml".as_ref()), Some(3)),
            "{error}"
        );
    }
}

#[test]
fn sharing_does_not_multiply_the_work() {
    let chain = |levels: u32| {
        let level = |level: u32| {
            let below = level - 1;
            format!(
                "<texture type='checkerboard' id='t{level}'><ref name='color0' id='t{below}'/><ref name='color1' id='t{below}'/></texture>
                <bsdf type='blendbsdf' id='b{level}'><ref name='weight' id='t{level}'/><ref id='b{below}'/><ref id='b{below}'/></bsdf>"
            )
        };
        let above: String = (1..=levels).map(level).collect();
        modern(&format!(
            "<texture type='checkerboard' id='t0'/><bsdf type='diffuse' id='b0'/>{above}<shape type='cube'><ref id='b{levels}'/></shape>"
        ))
    };
    assert!(chain(90).unwrap().toml.len() < 100_000);
    assert_eq!(chain(1000).err().unwrap().kind(), ErrorKind::Limit);
}

#[test]
fn media_need_an_integrator_that_renders_them() {
    let shape = "<shape type='cube'><medium type='homogeneous' name='interior'>
        <rgb name='sigmaS' value='3'/><rgb name='sigmaA' value='1'/></medium></shape>";
    let found = legacy(&format!("<integrator type='volpath'/>{shape}")).unwrap();
    found.has(&["type = \"invisible\"", "density = [4, 4, 4], color = [0.75, 0.75, 0.75]"]);
    let found = legacy(&format!("<integrator type='path'/><emitter type='point'/>{shape}")).unwrap();
    assert!(!found.toml.contains("medium") && found.warnings.len() == 1);
}

#[test]
fn only_mitsuba_0_6_normalizes_the_axis_of_a_rotation() {
    let contents = "<shape type='cube'><transform name='to_world'><rotate x='2' angle='180'/></transform></shape>";
    legacy(contents).unwrap().has(&["matrix = [1, 0, 0, 0, 0, -1,"]);
    modern(contents).unwrap().has(&["matrix = [7, 0, 0, 0, 0, -1,"]);
}

#[test]
fn a_mirrored_serialized_mesh_keeps_its_outside_in_mitsuba_0_6() {
    let contents = "<shape type='serialized'><string name='filename' value='a.serialized'/>
        <boolean name='faceNormals' value='true'/><transform name='toWorld'><scale x='-1'/></transform></shape>";
    assert!(!legacy(contents).unwrap().toml.contains("flip"));
    modern(contents).unwrap().has(&["flip = true"]);
}

#[test]
fn a_bsdf_with_the_name_of_a_material_is_for_that_alone() {
    let obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl lid\nf 1 2 3\nusemtl pot\nf 1 2 4\n";
    let meshes = |name: &str| {
        let shape = format!(
            "<shape type='obj'><string name='filename' value='a.obj'/><bsdf type='plastic' name='{name}'/></shape>"
        );
        let found = translate_files(&[("a.xml", &scene("0.6.0", &shape)), ("a.obj", obj)], &[]).unwrap();
        found.toml.matches("[meshes.").count()
    };
    assert_eq!(["lid", "li", "bsdf"].map(meshes), [2, 1, 1]);
}

#[test]
fn properties_that_change_nothing_get_no_warning() {
    let found = legacy(
        "<emitter type='point'/><emitter type='envmap'><string name='filename' value='a.exr'/><float name='gamma' value='0'/></emitter>
        <shape type='ply'><string name='filename' value='a.ply'/><boolean name='srgb' value='true'/>
        <bsdf type='diffuse'><boolean name='ensureEnergyConservation' value='true'/></bsdf></shape>
        <sensor type='perspective'><film type='hdrfilm'><string name=\"metadata['by']\" value='me'/></film></sensor>",
    );
    assert_eq!(found.unwrap().warnings, [""; 0]);
}

#[test]
fn only_an_old_scene_misses_a_sky_when_it_has_no_emitter() {
    assert!(legacy("<shape type='cube'/>").unwrap().warnings[0].contains("no emitter"));
    assert_eq!(modern("<shape type='cube'/>").unwrap().warnings, [""; 0]);
}

#[test]
fn a_conductor_that_we_cannot_match_gets_a_warning() {
    for (property, warning) in [("alpha", "an alpha over 1"), ("k", "just `eta` or `k`")] {
        let bsdf = format!("<bsdf type='roughconductor'><float name='{property}' value='2'/></bsdf>");
        assert!(
            legacy(&format!("<emitter type='point'/><shape type='cube'>{bsdf}</shape>")).unwrap().warnings[0]
                .contains(warning)
        );
    }
}
