use super::*;
use raywright::glam::Vec2;
use raywright::scene::{Alpha, Glass, Relief, Wrap};

const MODEL: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\ns 1\nusemtl m\nf 1/1 2/2 3/3\n";

/// Loads a library that starts with `header`, and whose material has these lines, separated by semicolons.
fn load(header: &str, lines: &str) -> Loaded {
    let sandbox = Sandbox::new();
    sandbox.write("color.png", png(&[[255, 0, 0, 255], [0, 255, 0, 255]]));
    sandbox.write("grey.png", png(&[[0, 0, 0, 255], [255; 4]]));
    sandbox.write("leaf.png", png(&[[0, 90, 0, 0], [0, 90, 0, 255]]));
    sandbox.write("normals.png", png(&[[128, 128, 255, 255], [190, 128, 238, 255]]));
    sandbox.write("a.mtl", format!("{header}\nnewmtl m\n{}", lines.replace("; ", "\n")));
    sandbox.write("a.obj", MODEL).model("a.obj")
}

fn material(lines: &str) -> Material {
    load("", lines).scene.materials.remove(0)
}

#[test]
fn a_colour_alone_is_diffuse() {
    let meshlab = "Ka 0.2 0.2 0.2; Kd 0.5 0.25 1; Ks 1 1 1; Tr 1; illum 2; Ns 0";
    let maya = "illum 4; Kd 0.5 0.25 1; Ka 0 0 0; Tf 1 1 1; Ni 1";
    for lines in ["Kd 0.5 0.25 1", "Kd 0,5 0,25 1; Ks 0; Ns 50; d 1", "Kd 0.5 0.25 1; Ks 1; illum 1", meshlab, maya] {
        let material = material(lines);
        assert_eq!(material.surface, Surface::Diffuse, "{lines}");
        assert_eq!(material.color, Vec3::new(0.5, 0.25, 1.0).into(), "{lines}");
    }
}

#[test]
fn highlights_and_the_pbr_extension_reach_the_material() {
    let plastic = material("Ks 0.25; Ns 30; Ni 1.3; Ke 6 5 4");
    assert_eq!(*pbr(&plastic), Pbr { roughness: 0.5.into(), specular: 0.5.into(), ior: 1.3, ..Pbr::default() });
    assert_eq!(plastic.emission.value, Vec3::new(6.0, 5.0, 4.0));
    let expected = Pbr {
        roughness: 0.3.into(),
        metallic: 1.0.into(),
        coat: 0.5.into(),
        coat_roughness: 0.1.into(),
        ..Pbr::default()
    };
    assert_eq!(*pbr(&material("Ns 5; Pr 0.3; Pm 1; Pc 0.5; Pcr 0.1; Ni 0")), expected);
    let mirror = material("Kd 0.01; Ks 0.95; Ns 1000; illum 5");
    assert_eq!(pbr(&mirror).metallic.value, 1.0);
    assert_eq!(pbr(&mirror).roughness.value, 0.0);
    assert_eq!(mirror.color.value.x, 0.95);
}

#[test]
fn blender_gets_its_own_parameters_back() {
    let blender = |lines| load("# Blender 4.2.0 MTL File: 'None'", lines).scene.materials.remove(0);
    let metal = blender("Ns 250; Ka 0.75 0.75 0.75; Ks 0.5 0.5 0.5; Ni 1.5; d 1; illum 3");
    assert_eq!(*pbr(&metal), Pbr { metallic: 0.75.into(), ..Pbr::default() });
    let veil = blender("Ns 250; Ka 1 1 1; Ks 0.5 0.5 0.5; Ni 1.5; d 0.25; illum 9");
    assert_eq!(*pbr(&veil), Pbr { alpha: Alpha::Blend, opacity: 0.25.into(), ..Pbr::default() });
    let mapped = blender("Ks 0.5; map_Ns grey.png; map_refl grey.png");
    assert!(pbr(&mapped).roughness.texture.is_some() && pbr(&mapped).metallic.texture.is_some());
}

#[test]
fn transparency_is_alpha_or_glass_and_never_hides_the_model() {
    for lines in ["d 0.75", "Tr 0.25", "d 0.75; Tr 0.9"] {
        let veil = material(lines);
        assert_eq!(pbr(&veil).alpha, Alpha::Blend);
        assert_eq!(pbr(&veil).opacity.value, 0.75);
    }
    for lines in ["Tr 1", "Tr 0", "d 0", "Kd 0.5; illum 7; Ni 1.5"] {
        assert_eq!(material(lines).surface, Surface::Diffuse, "{lines}");
    }
    let glass = material("Kd 0.01; Tf 0.1 0.2 0.2; Ni 2.5; illum 7");
    assert_eq!(glass.surface, Surface::Glass(Glass { ior: 2.5, ..Glass::default() }));
    assert_eq!(glass.color.value, Vec3::new(0.5, 1.0, 1.0));
    let pane = material("d 0.25; Ni 1.5; illum 4");
    assert_eq!(pbr(&pane).transmission.value, 0.75);
    assert_eq!(pbr(&pane).volume, None);
    assert_eq!(pbr(&pane).alpha, Alpha::Opaque);
}

#[test]
fn a_colour_map_replaces_kd_unless_it_is_grey() {
    for kd in ["0", "0.8", "0.4 0.3 0.1"] {
        assert_eq!(material(&format!("Kd {kd}; map_Kd color.png")).color.at(Vec2::new(0.25, 0.5)), Vec3::X);
    }
    assert_eq!(material("Kd 0 0.5 0; map_Kd grey.png").color.at(Vec2::new(0.75, 0.5)), Vec3::Y * 0.5);
    assert_eq!(material("Ke 0; map_Ke color.png").emission.at(Vec2::new(0.75, 0.5)), Vec3::Y);
}

#[test]
fn map_options_place_the_image() {
    let texture = material("map_Kd -clamp on -s 2 3 -o 0.5 -blendu off COLOR.png").color.texture.unwrap();
    assert_eq!(texture.transform.transform_point2(Vec2::ONE), Vec2::new(2.5, 3.0));
    assert_eq!(texture.wrap, [Wrap::Clamp; 2]);
}

#[test]
fn an_opacity_map_uses_alpha_if_it_has_any() {
    for lines in ["map_d grey.png", "d 0; map_Kd leaf.png; map_d leaf.png", "map_d -imfchan g color.png"] {
        let leaf = material(lines);
        assert_eq!([0.25, 0.75].map(|u| pbr(&leaf).opacity.at(Vec2::new(u, 0.5))), [0.0, 1.0], "{lines}");
    }
    assert_eq!(material("map_Kd color.png; map_d color.png").surface, Surface::Diffuse);
}

#[test]
fn a_bump_map_is_read_by_its_colours_and_only_normal_maps_get_tangents() {
    for (lines, is_normal_map) in
        [("map_Bump -bm 2 normals.png", true), ("norm normals.png", true), ("bump grey.png", false)]
    {
        let scene = load("", lines).scene;
        assert_eq!(matches!(pbr(&scene.materials[0]).relief.as_ref().unwrap(), Relief::Normals { .. }), is_normal_map);
        assert_eq!(scene.meshes[0].mesh.tangents, vec![Vec3::X.extend(1.0); 3 * usize::from(is_normal_map)]);
    }
}

#[test]
fn lost_maps_and_bad_values_leave_a_neutral_material_and_name_their_lines() {
    let loaded = load("", "Kd 0; map_Kd gone.png; Ke 1; map_Ke a.obj; Ns high");
    assert_eq!(loaded.scene.materials, [Material { name: "m".into(), ..Material::default() }]);
    assert_eq!(Vec::from_iter(loaded.warnings.iter().flat_map(|warning| warning.line())), [4, 6, 7]);
}

#[test]
fn files_are_found_where_downloads_put_them() {
    let sandbox = Sandbox::new();
    sandbox.write("Textures/Wood.PNG", png(&[[255; 4]])).write("source/renamed.obj", MODEL);
    sandbox.write("source/renamed.mtl", "newmtl m\nmap_Kd C:\\Users\\me\\wood.png");
    assert!(sandbox.model("source/renamed.obj").scene.materials[0].color.texture.is_some());
}
