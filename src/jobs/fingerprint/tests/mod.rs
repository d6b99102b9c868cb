mod materials;

use super::input::HashInput;
use super::*;
use crate::mesh::Mesh;
use crate::scene::{Background, Beam, CameraKey, Environment, Falloff, Glass, Key, Light, LightProfile, MaterialId};
use crate::scene::{CurveBasis, CurveStyle, ExactShape};
use crate::scene::{Node, NodeId, PixelFilter, Projection, PunctualLight, Rotation, Shutter, Surface};
use glam::{DAffine3, DQuat, Vec2, Vec3, Vec4};
use image::RgbaImage;

fn fingerprint(scene: &Scene) -> Fingerprint {
    Fingerprint::of_view(scene.camera, &scene.settings, None).with(&Fingerprint::of_contents(scene))
}

/// Sixteen bytes of zeros, which images of other sizes and formats can be too.
fn bitmap() -> Arc<Bitmap> {
    Arc::new(RgbaImage::new(2, 2).into())
}

/// A scene with something of every kind, made of numbers that no rounding touches.
fn scene() -> Scene {
    let mut scene = Scene::default();
    let mut painted = Material::new(Surface::Pbr(Box::default()), Vec3::new(0.25, 0.5, 0.75));
    painted.color.texture = Some(Texture::new(bitmap()));
    let material = scene.add_material(painted);
    scene.add_material(Material::new(Surface::Glass(Glass::default()), Vec3::ONE));
    scene.add_material(Material::new(Surface::Metal { roughness: 0.25 }, Vec3::ONE));
    let mesh = scene.add_mesh(Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]));
    let lights = vec![
        Light::Sun { direction: DVec3::Y, irradiance: Vec3::ONE, angle: 0.5 },
        Light::Point { position: DVec3::X, intensity: Vec3::ONE },
        spot(DVec3::Z, DVec3::Y, Vec3::ONE, 10.0, 20.0),
    ];
    scene.place(Node { mesh: Some(mesh), material: Some(material), lights, ..Node::default() });
    scene.camera = Some(Camera::looking(DVec3::new(0.0, 1.0, 5.0), DVec3::ZERO));
    scene.environment = Some(Sky::Color(Vec3::ONE).into());
    scene
}

/// Checks that each change to a part of the scene shows in one aspect, and gives a hash of its own.
#[track_caller]
fn assert_each_counts<T>(aspect: &str, part: fn(&mut Scene) -> &mut T, changes: &[fn(&mut T)]) {
    let mut seen = vec![fingerprint(&scene()).0.get(aspect).copied()];
    for (index, change) in changes.iter().enumerate() {
        let mut changed = scene();
        change(part(&mut changed));
        let hash = fingerprint(&changed).0.get(aspect).copied();
        assert!(!seen.contains(&hash), "change {index} to {aspect}");
        seen.push(hash);
    }
}

/// If this fails, every checkpoint is orphaned. A new field must have no bytes at its default.
#[test]
fn the_hash_of_a_scene_is_pinned() {
    let mut input = HashInput::default();
    for (aspect, hash) in &fingerprint(&scene()).0 {
        input.field(aspect, hash);
    }
    assert_eq!(input.hash(), Some(8_442_183_860_686_169_067));
}

#[test]
fn a_field_is_tagged_and_little_endian_and_has_no_bytes_at_its_default() {
    let mut input = HashInput::default();
    input.field_or("later", &1.5_f32, &1.5_f32);
    input.field("absent", &None::<u32>);
    assert_eq!(input.hash(), None);
    input.field_or("n", &0x0102_u32, &0_u32);
    assert_eq!(input.hash(), Some(xxhash_rust::xxh3::xxh3_64(b"n\0\x04\0\0\0\0\0\0\0\x02\x01\0\0")));
}

#[test]
fn names_and_what_changes_no_sample_do_not_count() {
    let mut changed = scene();
    changed.nodes[1].name = "node".into();
    changed.meshes[0].name = "mesh".into();
    changed.materials[0].name = "material".into();
    changed.settings.samples += 1;
    changed.settings.tone.exposure = 1.0;
    changed.settings.accel.leaf_size = Some(2);
    assert_eq!(fingerprint(&changed).differences(&fingerprint(&scene())), None);
}

#[test]
fn each_setting_counts() {
    let settings: fn(&mut Scene) -> &mut Settings = |scene| &mut scene.settings;
    assert_each_counts("size", settings, &[|it| it.size.x += 1, |it| it.size.y += 1]);
    assert_each_counts("bounces", settings, &[|it| it.bounces = 0, |it| it.glass_bounces = 0]);
    assert_each_counts("filter", settings, &[|it| it.filter = PixelFilter::Box]);
    assert_each_counts("integrator", settings, &[|it| it.integrator = crate::scene::Integrator::Path]);
    assert_each_counts("fade_shadows", settings, &[|it| it.fade_shadows = true]);
    assert_each_counts("flat_shadows", settings, &[|it| it.flat_shadows = true]);
    assert_each_counts("seed", settings, &[|it| it.seed = 1, |it| it.seed = 1 << 32]);
    assert_each_counts("clamp", settings, &[|it| it.clamp = Some(1.0), |it| it.clamp = Some(2.0)]);
    assert_each_counts(
        "background",
        settings,
        &[
            |it| it.background = Background::Transparent,
            |it| it.background = Background::Color(Vec3::ZERO),
            |it| it.background = Background::Color(Vec3::ONE),
        ],
    );
}

#[test]
fn each_field_of_the_camera_and_the_environment_counts() {
    assert_each_counts::<Camera>(
        "camera",
        |scene| scene.camera.as_mut().unwrap(),
        &[
            |it| it.from.x = 1.0,
            |it| it.at.x = 1.0,
            |it| it.up.x = 1.0,
            |it| it.projection = Projection::Perspective { fov: 1.0 },
            |it| it.projection = Projection::Orthographic { height: 1.0 },
            |it| it.projection = Projection::Panoramic,
            |it| it.aperture = 1.0,
            |it| it.focus = Some(1.0),
            |it| it.near = 1.0,
            |it| it.far = 1.0,
        ],
    );
    assert_each_counts::<Environment>(
        "environment",
        |scene| scene.environment.as_mut().unwrap(),
        &[
            |it| it.sky = Sky::Color(Vec3::X),
            |it| it.sky = Sky::Image(bitmap()),
            |it| it.strength = 2.0,
            |it| it.rotate = 2.0,
        ],
    );
}

#[test]
fn each_field_of_a_node_and_a_light_counts() {
    assert_each_counts::<Node>(
        "nodes and lights",
        |scene| &mut scene.nodes[1],
        &[
            |it| it.transform.translation.x = 1.0,
            |it| it.transform.matrix3.y_axis.x = 1.0,
            |it| it.copies = Some(Vec::new()),
            |it| it.copies = Some(vec![DAffine3::IDENTITY]),
            |it| it.copies = Some(vec![DAffine3::ZERO]),
            |it| it.mesh = None,
            |it| it.material = Some(MaterialId(1)),
            |it| it.children.push(NodeId(0)),
            |it| it.hidden = true,
            |it| it.hidden_from_camera = true,
            |it| it.lights.clear(),
            |it| it.lights[0] = Light::Sun { direction: DVec3::X, irradiance: Vec3::ONE, angle: 0.5 },
            |it| it.lights[0] = Light::Sun { direction: DVec3::Y, irradiance: Vec3::X, angle: 0.5 },
            |it| it.lights[0] = Light::Sun { direction: DVec3::Y, irradiance: Vec3::ONE, angle: 0.0 },
            |it| it.lights[1] = Light::Point { position: DVec3::Y, intensity: Vec3::ONE },
            |it| it.lights[1] = Light::Point { position: DVec3::X, intensity: Vec3::X },
            |it| edit_light(&mut it.lights[1], |light| light.range = Some(1.0)),
            |it| edit_light(&mut it.lights[2], |light| light.range = Some(1.0)),
            |it| edit_light(&mut it.lights[2], |light| light.cone.as_mut().unwrap().falloff = Falloff::Squared),
            |it| it.lights[2] = spot(DVec3::X, DVec3::Y, Vec3::ONE, 10.0, 20.0),
            |it| it.lights[2] = spot(DVec3::Z, DVec3::X, Vec3::ONE, 10.0, 20.0),
            |it| it.lights[2] = spot(DVec3::Z, DVec3::Y, Vec3::X, 10.0, 20.0),
            |it| it.lights[2] = spot(DVec3::Z, DVec3::Y, Vec3::ONE, 15.0, 20.0),
            |it| it.lights[2] = spot(DVec3::Z, DVec3::Y, Vec3::ONE, 10.0, 15.0),
        ],
    );
}

fn edit_light(light: &mut Light, edit: fn(&mut PunctualLight)) {
    let mut punctual = light.as_punctual().unwrap();
    edit(&mut punctual);
    *light = punctual.into();
}

fn spot(position: DVec3, direction: DVec3, intensity: Vec3, inner: f32, outer: f32) -> Light {
    Light::Spot { position, direction, intensity, inner, outer }
}

#[test]
fn each_field_of_a_mesh_counts() {
    assert_each_counts::<crate::scene::SceneMesh>(
        "meshes",
        |scene| &mut scene.meshes[0],
        &[
            |it| it.mesh.origin.x = 1.0,
            |it| it.mesh.positions[0].z = 1.0,
            |it| it.mesh.triangles[0].reverse(),
            |it| it.mesh.normals = vec![Vec3::Z; 3],
            |it| it.mesh.uvs = vec![Vec2::ZERO; 3],
            |it| it.mesh.second_uvs = vec![Vec2::ZERO; 3],
            |it| it.mesh.tangents = vec![Vec4::ONE; 3],
            |it| it.mesh.colors = vec![Vec4::ONE; 3],
            |it| it.mesh.slots = vec![0],
            |it| it.materials = vec![None],
            |it| it.materials = vec![None, Some(MaterialId(0))],
            |it| it.materials = vec![Some(MaterialId(0)), None],
        ],
    );
}

#[test]
fn spheres_and_curves_count() {
    fn points(count: u16, radius: f32) -> Vec<Vec4> {
        (0..count).map(|index| Vec4::new(index.into(), 0.0, 0.0, radius)).collect()
    }
    fn curves(counts: &[u32], style: CurveStyle) -> ExactShape {
        ExactShape::curves(points(5, 0.5), counts, CurveBasis::Linear, style).unwrap()
    }
    assert_each_counts::<Option<Arc<ExactShape>>>(
        "meshes",
        |scene| &mut scene.meshes[0].exact,
        &[
            |it| *it = Some(ExactShape::spheres(points(5, 0.5)).unwrap().into()),
            |it| *it = Some(ExactShape::spheres(points(5, 0.25)).unwrap().into()),
            |it| *it = Some(ExactShape::colored_spheres(points(5, 0.25), vec![Vec4::ONE; 5]).unwrap().into()),
            |it| *it = Some(curves(&[2, 3], CurveStyle::Tube).into()),
            |it| *it = Some(curves(&[3, 2], CurveStyle::Tube).into()),
            |it| *it = Some(curves(&[3, 2], CurveStyle::Ribbon).into()),
        ],
    );
}

#[test]
fn key_frames_and_the_shutter_count() {
    assert_each_counts::<Vec<Key>>(
        "nodes and lights",
        |scene| &mut scene.nodes[1].keys,
        &[
            |it| it.push(Key::at(0.0)),
            |it| it.push(Key::at(1.0)),
            |it| it.push(Key { scale: DVec3::X, ..Key::at(0.0) }),
            |it| it.push(Key { translation: DVec3::X, ..Key::at(0.0) }),
            |it| it.push(Key { rotation: Rotation::Angles(DVec3::X), ..Key::at(0.0) }),
            |it| it.push(Key { rotation: Rotation::Quaternion(DQuat::IDENTITY), ..Key::at(0.0) }),
        ],
    );
    assert_each_counts::<Vec<CameraKey>>(
        "camera keys",
        |scene| &mut scene.camera_keys,
        &[
            |it| it.push(CameraKey { time: 0.0, camera: Camera::looking(DVec3::X, DVec3::ZERO) }),
            |it| it.push(CameraKey { time: 1.0, camera: Camera::looking(DVec3::X, DVec3::ZERO) }),
            |it| it.push(CameraKey { time: 0.0, camera: Camera::looking(DVec3::Z, DVec3::ZERO) }),
        ],
    );
    assert_each_counts::<Shutter>("shutter", |scene| &mut scene.shutter, &[|it| it.time = 1.0, |it| it.duration = 1.0]);
}

#[test]
fn beams_and_their_profiles_count() {
    const BEAM: Beam = Beam { profile: 0, direction: DVec3::Y, across: DVec3::X };
    fn profile(last_angle: f32, intensities: [f32; 2]) -> LightProfile {
        LightProfile::new(vec![0.0, last_angle], vec![0.0], intensities.into()).unwrap()
    }
    assert_each_counts::<Light>(
        "nodes and lights",
        |scene| &mut scene.nodes[1].lights[1],
        &[
            |it| edit_light(it, |light| light.beam = Some(BEAM)),
            |it| edit_light(it, |light| light.beam = Some(Beam { profile: 1, ..BEAM })),
            |it| edit_light(it, |light| light.beam = Some(Beam { direction: DVec3::Z, ..BEAM })),
            |it| edit_light(it, |light| light.beam = Some(Beam { across: DVec3::Z, ..BEAM })),
        ],
    );
    assert_each_counts::<Vec<LightProfile>>(
        "light profiles",
        |scene| &mut scene.profiles,
        &[
            |it| it.push(profile(90.0, [1.0, 0.5])),
            |it| it.push(profile(180.0, [1.0, 0.5])),
            |it| it.push(profile(90.0, [0.5, 1.0])),
        ],
    );
}
