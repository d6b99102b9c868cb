//! Scenes that a program builds may hold any value. Each must give an error with a kind, or a sound picture.

use fastrand::Rng;
use raywright::accel::{Query, Ray, Structure};
use raywright::glam::{Affine2, DAffine3, DQuat, DVec3, UVec2, Vec2, Vec3, Vec4};
use raywright::math::Isa;
use raywright::mesh::Mesh;
use raywright::picture::Bitmap;
use raywright::scene::{
    Alpha, Anisotropy, Background, Camera, Environment, Falloff, Framing, Glass, Iridescence, Light, Mapping, Material,
    MaterialId, Measurements, MeshId, Node, NodeId, Outline, Pattern, Pbr, Projection, PunctualLight, Relief, Scatter,
    Scene, SceneMesh, Shape, Sky, SpotCone, Studio, Surface, Survey, Texture, TextureFilter, Textured, UvSet, View,
    World, Wrap,
};
use raywright::{ErrorKind, Result, jobs};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// Each case's number is its seed.
const CASES: u64 = 400;

const WILD_NUMBERS: [f64; 14] = [
    f64::NAN,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    0.0,
    -1.0,
    2.0,
    180.0,
    1e9,
    -1e30,
    f32::MAX as f64,
    1e300,
    1e-30,
    1e-300,
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn any<'a, T>(rng: &mut Rng, items: &'a mut [T]) -> &'a mut T {
    let index = rng.usize(..items.len());
    &mut items[index]
}

// Sound scenes with every feature.

fn color(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

fn point(rng: &mut Rng) -> DVec3 {
    color(rng).as_dvec3() * 2.0 - 1.0
}

fn transform(rng: &mut Rng) -> DAffine3 {
    let scale = point(rng) * 0.3 + 0.7;
    DAffine3::from_scale_rotation_translation(scale, DQuat::from_scaled_axis(point(rng)), point(rng))
}

fn bitmap(rng: &mut Rng) -> Arc<Bitmap> {
    let tint = color(rng);
    let size = UVec2::new(rng.u32(1..5), rng.u32(1..5));
    Arc::new(Bitmap::from_fn(size, |x, y| tint * (1 + x + y) as f32 / 7.0))
}

fn texture(rng: &mut Rng) -> Texture {
    Texture {
        pattern: Pattern::Image(bitmap(rng)),
        mapping: Mapping::Uv,
        transform: Affine2::from_scale(Vec2::splat(1.0 + rng.f32())),
        wrap: [pick(rng, &[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]); 2],
        channel: rng.usize(..4),
        filter: pick(rng, &[TextureFilter::Bilinear, TextureFilter::Nearest]),
        encoding: Default::default(),
        uv_set: pick(rng, &[UvSet::First, UvSet::Second]),
    }
}

fn textured<T>(value: T, rng: &mut Rng) -> Textured<T> {
    Textured { value, texture: rng.bool().then(|| texture(rng)) }
}

fn relief(rng: &mut Rng) -> Relief {
    let map = texture(rng);
    if rng.bool() { Relief::Normals { map, strength: 1.0 } } else { Relief::Bump { map, strength: 1.0 } }
}

fn pbr(rng: &mut Rng) -> Pbr {
    Pbr {
        metallic: textured(rng.f32(), rng),
        roughness: textured(rng.f32(), rng),
        transmission: textured(rng.f32(), rng),
        volume: rng.bool().then(|| color(rng)),
        coat: textured(rng.f32(), rng),
        coat_roughness: textured(rng.f32(), rng),
        coat_relief: rng.bool().then(|| relief(rng)),
        sheen: textured(color(rng), rng),
        anisotropy: Anisotropy { strength: textured(rng.f32(), rng), rotation: 30.0, directions: None },
        iridescence: Iridescence { strength: textured(rng.f32(), rng), ..Iridescence::default() },
        diffuse_transmission: textured(rng.f32(), rng),
        ..Pbr::default()
    }
}

fn add_materials(scene: &mut Scene, rng: &mut Rng) {
    let surfaces = [
        Surface::Diffuse,
        Surface::Metal { roughness: rng.f32() },
        Surface::Glass(Glass {
            ior: 1.5,
            roughness: pick(rng, &[0.0, 0.3]),
            absorption: color(rng),
            ..Glass::default()
        }),
        Surface::Pbr(Box::new(pbr(rng))),
        Surface::Conductor(Box::default()),
        Surface::CoatedDiffuse(Box::default()),
        Surface::Subsurface(Default::default()),
        Surface::Hair(Default::default()),
        Surface::ShadowCatcher,
    ];
    for surface in surfaces {
        let color = textured(color(rng), rng);
        scene.add_material(Material {
            surface,
            color,
            vertex_colors: rng.bool(),
            single_sided: rng.bool(),
            relief: rng.bool().then(|| relief(rng)),
            alpha: pick(rng, &[Alpha::Opaque, Alpha::Opaque, Alpha::Mask(0.3), Alpha::Blend]),
            opacity: textured(0.9, rng),
            ..Material::default()
        });
    }
    let emission = textured(Vec3::splat(3.0), rng);
    scene.add_material(Material { emission, emits_both_ways: rng.bool(), ..Material::default() });
}

fn material_id(scene: &Scene, rng: &mut Rng) -> MaterialId {
    MaterialId(rng.u32(..scene.materials.len() as u32))
}

fn add_mesh(scene: &mut Scene, shape: Shape, rng: &mut Rng) -> MeshId {
    let mut mesh = shape.mesh(4).unwrap();
    mesh.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); mesh.positions.len()];
    mesh.colors = vec![color(rng).extend(1.0); mesh.positions.len()];
    mesh.slots = (0..mesh.triangles.len()).map(|_| rng.u32(..3)).collect();
    let materials = vec![Some(material_id(scene, rng)), Some(material_id(scene, rng)), None];
    scene.add_mesh(SceneMesh { name: "shape".to_owned(), mesh, materials, exact: None })
}

fn light(rng: &mut Rng) -> Light {
    let position = point(rng) + DVec3::Y * 3.0;
    let direction = -position;
    match rng.u8(..3) {
        0 => Light::Sun { direction, irradiance: color(rng), angle: pick(rng, &[0.0, 5.0]) },
        kind => {
            let falloff = pick(rng, &[Falloff::Smooth, Falloff::Squared]);
            let cone = (kind == 2).then_some(SpotCone { direction, inner: 20.0, outer: 40.0, falloff });
            PunctualLight { position, intensity: color(rng), range: rng.bool().then_some(9.0), cone, beam: None }.into()
        }
    }
}

fn add_nodes(scene: &mut Scene, rng: &mut Rng) {
    let shapes = [Shape::Sphere { radius: 1.0 }, Shape::Plane { width: 4.0, depth: 4.0 }];
    let meshes = shapes.map(|shape| add_mesh(scene, shape, rng));
    let mut below: Vec<NodeId> = Vec::new();
    for _ in 0..4 {
        let node = Node {
            keys: Vec::new(),
            name: "part".to_owned(),
            transform: transform(rng),
            copies: rng.bool().then(|| vec![transform(rng), transform(rng)]),
            mesh: Some(pick(rng, &meshes)),
            material: rng.bool().then(|| material_id(scene, rng)),
            children: below.iter().copied().filter(|_| rng.bool()).collect(),
            lights: vec![light(rng)],
            hidden: rng.u8(..10) == 0,
            hidden_from_camera: rng.u8(..10) == 0,
        };
        let is_placed = rng.u8(..5) > 0;
        below.push(if is_placed { scene.place(node) } else { scene.add_node(node) });
    }
}

fn camera(rng: &mut Rng) -> Camera {
    Camera {
        projection: pick(rng, &[Projection::Perspective { fov: 40.0 }, Projection::Orthographic { height: 4.0 }]),
        aperture: pick(rng, &[0.0, 0.1]),
        focus: rng.bool().then_some(5.0),
        ..Camera::looking(point(rng) + DVec3::new(0.0, 2.0, 6.0), DVec3::ZERO)
    }
}

fn sound_scene(rng: &mut Rng) -> Scene {
    let mut scene = Scene::default();
    add_materials(&mut scene, rng);
    add_nodes(&mut scene, rng);
    scene.camera = (rng.u8(..4) > 0).then(|| camera(rng));
    let sky = if rng.bool() { Sky::Color(color(rng)) } else { Sky::Image(bitmap(rng)) };
    scene.environment = (rng.u8(..4) > 0).then(|| sky.into());

    let backgrounds = [Background::Environment, Background::Color(color(rng)), Background::Transparent];
    let settings = &mut scene.settings;
    settings.size = UVec2::new(8, 6);
    settings.samples = 2;
    settings.bounces = 4;
    settings.clamp = rng.bool().then_some(10.0);
    settings.background = pick(rng, &backgrounds);
    if rng.u8(..4) == 0 {
        settings.accel.structure = pick(rng, &Structure::ALL);
        settings.accel.density = Some(2.0);
    }
    scene
}

// Wild numbers.

enum Number<'a> {
    Single(&'a mut f32),
    Double(&'a mut f64),
}

/// Every floating-point number of a scene but its texels, by field.
#[derive(Default)]
struct Fields<'a>(Vec<(&'static str, Vec<Number<'a>>)>);

impl<'a> Fields<'a> {
    fn of(scene: &'a mut Scene) -> Self {
        let mut fields = Self::default();
        let settings = &mut scene.settings;
        fields.singles("clamp", &mut settings.clamp);
        fields.singles("exposure", [&mut settings.tone.exposure]);
        fields.singles("density", &mut settings.accel.density);
        if let Background::Color(color) = &mut settings.background {
            fields.color("background", color);
        }
        if let Some(camera) = &mut scene.camera {
            fields.camera(camera);
        }
        if let Some(Environment { sky, strength, rotate }) = &mut scene.environment {
            if let Sky::Color(color) = sky {
                fields.color("sky", color);
            }
            fields.singles("sky strength", [strength]);
            fields.singles("sky rotation", [rotate]);
        }
        for material in &mut scene.materials {
            fields.material(material);
        }
        for stored in &mut scene.meshes {
            fields.mesh(&mut stored.mesh);
        }
        for node in &mut scene.nodes {
            fields.node(node);
        }
        fields.0.retain(|(_, numbers)| !numbers.is_empty());
        fields
    }

    fn singles(&mut self, name: &'static str, numbers: impl IntoIterator<Item = &'a mut f32>) {
        self.0.push((name, numbers.into_iter().map(Number::Single).collect()));
    }

    fn doubles(&mut self, name: &'static str, numbers: impl IntoIterator<Item = &'a mut f64>) {
        self.0.push((name, numbers.into_iter().map(Number::Double).collect()));
    }

    fn array<T: bytemuck::Pod>(&mut self, name: &'static str, vectors: &'a mut [T]) {
        self.singles(name, bytemuck::cast_slice_mut::<T, f32>(vectors));
    }

    fn color(&mut self, name: &'static str, color: &'a mut Vec3) {
        self.array(name, std::slice::from_mut(color));
    }

    fn point(&mut self, name: &'static str, point: &'a mut DVec3) {
        self.doubles(name, [&mut point.x, &mut point.y, &mut point.z]);
    }

    fn transform(&mut self, name: &'static str, transform: &'a mut DAffine3) {
        self.doubles(name, bytemuck::cast_mut::<DAffine3, [f64; 12]>(transform));
    }

    fn camera(&mut self, camera: &'a mut Camera) {
        let Camera { from, at, up, projection, aperture, focus, near, far, shift, is_mirrored: _ } = camera;
        self.point("camera's from", from);
        self.point("camera's at", at);
        self.point("camera's up", up);
        match projection {
            Projection::Perspective { fov } => self.doubles("fov", [fov]),
            Projection::Orthographic { height } => self.doubles("camera's height", [height]),
            Projection::Panoramic => {}
        }
        self.doubles("aperture", [aperture]);
        self.doubles("focus", focus);
        self.doubles("clipping", [near, far]);
        self.doubles("shift", [&mut shift.x, &mut shift.y]);
    }

    fn texture(&mut self, texture: Option<&'a mut Texture>) {
        if let Some(Texture { transform, .. }) = texture {
            self.array("texture's matrix", std::slice::from_mut(&mut transform.matrix2));
            self.array("texture's offset", std::slice::from_mut(&mut transform.translation));
        }
    }

    fn share(&mut self, name: &'static str, share: &'a mut Textured<f32>) {
        self.singles(name, [&mut share.value]);
        self.texture(share.texture.as_mut());
    }

    fn material(&mut self, material: &'a mut Material) {
        self.color("color", &mut material.color.value);
        self.texture(material.color.texture.as_mut());
        self.color("emission", &mut material.emission.value);
        self.texture(material.emission.texture.as_mut());
        self.relief(material.relief.as_mut());
        if let Alpha::Mask(threshold) = &mut material.alpha {
            self.singles("mask", [threshold]);
        }
        self.share("opacity", &mut material.opacity);
        match &mut material.surface {
            Surface::Metal { roughness } => self.singles("metal's roughness", [roughness]),
            Surface::Glass(glass) => {
                self.singles("glass's ior", [&mut glass.ior]);
                self.singles("glass's roughness", [&mut glass.roughness]);
                self.color("absorption", &mut glass.absorption);
            }
            Surface::Pbr(pbr) => self.pbr(pbr),
            Surface::Conductor(conductor) => self.share("conductor's roughness", &mut conductor.roughness),
            Surface::CoatedDiffuse(coating) => {
                self.singles("coating's ior", [&mut coating.ior]);
                self.share("coating's roughness", &mut coating.roughness);
                self.color("coating's absorption", &mut coating.absorption);
            }
            Surface::Subsurface(solid) => {
                self.color("subsurface distance", &mut solid.distance);
                self.singles("subsurface's surface", [&mut solid.ior, &mut solid.roughness]);
            }
            Surface::Hair(hair) => {
                self.singles("hair", [&mut hair.roughness, &mut hair.radial_roughness, &mut hair.ior, &mut hair.tilt]);
            }
            Surface::Diffuse | Surface::ShadowCatcher | Surface::Mix(_) | Surface::Invisible => {}
        }
    }

    fn pbr(&mut self, pbr: &'a mut Pbr) {
        self.share("metallic", &mut pbr.metallic);
        self.share("roughness", &mut pbr.roughness);
        self.singles("ior", [&mut pbr.ior]);
        self.singles("specular", [&mut pbr.specular]);
        self.color("specular_color", &mut pbr.specular_color.value);
        self.share("transmission", &mut pbr.transmission);
        self.array("volume", pbr.volume.as_mut_slice());
        self.share("coat", &mut pbr.coat);
        self.share("coat_roughness", &mut pbr.coat_roughness);
        self.relief(pbr.coat_relief.as_mut());
        self.singles("dispersion", [&mut pbr.dispersion]);
        self.color("sheen", &mut pbr.sheen.value);
        self.share("sheen_roughness", &mut pbr.sheen_roughness);
        self.share("anisotropy", &mut pbr.anisotropy.strength);
        self.singles("anisotropy's rotation", [&mut pbr.anisotropy.rotation]);
        self.share("iridescence", &mut pbr.iridescence.strength);
        self.singles("film's ior", [&mut pbr.iridescence.ior]);
        self.singles("film's thickness", &mut pbr.iridescence.thickness);
        self.share("diffuse_transmission", &mut pbr.diffuse_transmission);
        self.share("retroreflection", &mut pbr.retroreflection);
    }

    fn relief(&mut self, relief: Option<&'a mut Relief>) {
        if let Some(Relief::Normals { map, strength } | Relief::Bump { map, strength }) = relief {
            self.texture(Some(map));
            self.singles("relief's strength", [strength]);
        }
    }

    fn mesh(&mut self, mesh: &'a mut Mesh) {
        self.point("mesh's origin", &mut mesh.origin);
        self.array("positions", &mut mesh.positions);
        self.array("normals", &mut mesh.normals);
        self.array("uvs", &mut mesh.uvs);
        self.array("tangents", &mut mesh.tangents);
        self.array("vertex colors", &mut mesh.colors);
    }

    fn node(&mut self, node: &'a mut Node) {
        self.transform("transform", &mut node.transform);
        for copy in node.copies.iter_mut().flatten() {
            self.transform("copy", copy);
        }
        for light in &mut node.lights {
            match light {
                Light::Sun { direction, irradiance, angle } => {
                    self.point("sun's direction", direction);
                    self.color("irradiance", irradiance);
                    self.singles("sun's angle", [angle]);
                }
                Light::Punctual(PunctualLight { position, intensity, range, cone, beam: _ }) => {
                    self.singles("light's range", range);
                    self.point("light's position", position);
                    self.color("light's intensity", intensity);
                    if let Some(SpotCone { direction, inner, outer, falloff: _ }) = cone {
                        self.point("cone's direction", direction);
                        self.singles("cone's angles", [inner, outer]);
                    }
                }
                Light::Point { position, intensity } => {
                    self.point("point light's position", position);
                    self.color("point light's intensity", intensity);
                }
                Light::Spot { position, direction, intensity, inner, outer } => {
                    self.point("spot's position", position);
                    self.point("spot's direction", direction);
                    self.color("spot's intensity", intensity);
                    self.singles("spot's angles", [inner, outer]);
                }
            }
        }
    }

    fn has_nan(&self) -> bool {
        self.0.iter().flat_map(|(_, numbers)| numbers).any(|number| match number {
            Number::Single(value) => value.is_nan(),
            Number::Double(value) => value.is_nan(),
        })
    }

    /// Sets one of a field's numbers, or all of them, and says what it did.
    fn make_one_wild(&mut self, rng: &mut Rng) -> String {
        let (name, numbers) = any(rng, &mut self.0);
        let wild = pick(rng, &WILD_NUMBERS);
        let one = rng.usize(..numbers.len());
        let places = if rng.u8(..4) == 0 { 0..numbers.len() } else { one..one + 1 };
        for number in &mut numbers[places.clone()] {
            number.set(wild);
        }
        format!("{name}[{places:?}] = {wild:e}")
    }
}

impl Number<'_> {
    fn set(&mut self, to: f64) {
        match self {
            Self::Single(value) => **value = to as f32,
            Self::Double(value) => **value = to,
        }
    }
}

// Wild ids, sizes and images.

type Damage = fn(&mut Scene, &mut Rng);

fn any_mesh<'a>(scene: &'a mut Scene, rng: &mut Rng) -> &'a mut Mesh {
    &mut any(rng, &mut scene.meshes).mesh
}

fn bad_id(rng: &mut Rng) -> u32 {
    pick(rng, &[1000, u32::MAX])
}

fn use_bitmap(scene: &mut Scene, rng: &mut Rng, size: UVec2, texel: f32) {
    let bitmap = Arc::new(Bitmap::from_fn(size, |_, _| Vec3::new(0.5, texel, 0.5)));
    match rng.u8(..3) {
        0 => scene.environment = Some(Sky::Image(bitmap).into()),
        1 => any(rng, &mut scene.materials).color.texture = Some(Texture::new(bitmap)),
        _ => any(rng, &mut scene.materials).emission.texture = Some(Texture::new(bitmap)),
    }
}

/// Each with a word that its error must have.
const REFUSED: [(&str, &str, Damage); 21] = [
    ("no nodes", "`nodes`", |scene, _| scene.nodes.clear()),
    ("no meshes", "`mesh`", |scene, _| scene.meshes.clear()),
    ("no materials", "`materials`", |scene, _| scene.materials.clear()),
    ("a bad child", "`children`", |scene, rng| any(rng, &mut scene.nodes).children.push(NodeId(bad_id(rng)))),
    ("a bad mesh", "`mesh`", |scene, rng| any(rng, &mut scene.nodes).mesh = Some(MeshId(bad_id(rng)))),
    ("a bad material", "`material`", |scene, rng| {
        any(rng, &mut scene.nodes).material = Some(MaterialId(bad_id(rng)));
    }),
    ("a slot's bad material", "`materials`", |scene, rng| {
        any(rng, &mut scene.meshes).materials[0] = Some(MaterialId(bad_id(rng)));
    }),
    ("a cycle", "cycle", |scene, _| _ = scene.place(Node { children: vec![Scene::ROOT], ..Node::default() })),
    ("a bad vertex", "mesh", |scene, rng| any_mesh(scene, rng).triangles[0][1] = bad_id(rng)),
    ("no positions", "mesh", |scene, rng| any_mesh(scene, rng).positions.clear()),
    ("too few normals", "mesh", |scene, rng| any_mesh(scene, rng).normals.truncate(1)),
    ("too many uvs", "mesh", |scene, rng| any_mesh(scene, rng).uvs.push(Vec2::ZERO)),
    ("too few slots", "mesh", |scene, rng| any_mesh(scene, rng).slots.truncate(1)),
    ("channel 6", "`channel`", |scene, rng| {
        any(rng, &mut scene.materials).color.texture = Some(Texture { channel: 6, ..texture(rng) });
    }),
    ("a 0x0 bitmap", "no texels", |scene, rng| use_bitmap(scene, rng, UVec2::ZERO, 0.5)),
    ("a NaN texel", "NaN", |scene, rng| use_bitmap(scene, rng, UVec2::ONE, f32::NAN)),
    ("an infinite texel", "infinite", |scene, rng| use_bitmap(scene, rng, UVec2::ONE, f32::INFINITY)),
    ("a negative texel", "negative", |scene, rng| use_bitmap(scene, rng, UVec2::ONE, -1.0)),
    ("a picture of no width", "`size`", |scene, _| scene.settings.size.x = 0),
    ("no samples", "`samples`", |scene, _| scene.settings.samples = 0),
    ("leaves of no size", "leaf size", |scene, _| scene.settings.accel.leaf_size = Some(0)),
];

/// These may render or not.
const ODD: [(&str, Damage); 13] = [
    ("a huge picture", |scene, _| scene.settings.size = UVec2::MAX),
    ("endless samples", |scene, _| scene.settings.samples = u32::MAX),
    ("endless bounces", |scene, _| scene.settings.bounces = u32::MAX),
    ("no bounces", |scene, _| scene.settings.bounces = 0),
    ("huge leaves", |scene, _| scene.settings.accel.leaf_size = Some(u32::MAX)),
    ("a tree of no depth", |scene, _| scene.settings.accel.max_depth = Some(0)),
    ("an empty mesh", |scene, rng| *any_mesh(scene, rng) = Mesh::default()),
    ("a slot past the list", |scene, rng| any_mesh(scene, rng).slots[0] = bad_id(rng)),
    ("no copies", |scene, rng| any(rng, &mut scene.nodes).copies = Some(Vec::new())),
    ("a flat node", |scene, rng| any(rng, &mut scene.nodes).transform.matrix3.y_axis = DVec3::ZERO),
    ("nothing to draw", |scene, _| scene[Scene::ROOT].children.clear()),
    ("a black image", |scene, rng| {
        let black = Arc::new(Bitmap::from_fn(UVec2::new(rng.u32(1..4), 1), |_, _| Vec3::ZERO));
        scene.environment = Some(Sky::Image(black).into());
    }),
    ("a huge texel", |scene, rng| use_bitmap(scene, rng, UVec2::new(3, 2), f32::MAX)),
];

struct WildScene {
    scene: Scene,
    /// What was made wild.
    changes: Vec<String>,
    must_be_refused: bool,
}

impl WildScene {
    fn new(rng: &mut Rng) -> Self {
        let mut scene = sound_scene(rng);
        let mut changes = Vec::new();
        let mut must_be_refused = false;
        match rng.u8(..8) {
            0 => {
                let (name, _, damage) = pick(rng, &REFUSED);
                damage(&mut scene, rng);
                changes.push(name.to_owned());
                must_be_refused = true;
            }
            1 | 2 => {
                let (name, damage) = pick(rng, &ODD);
                damage(&mut scene, rng);
                changes.push(name.to_owned());
            }
            _ => {}
        }
        let mut fields = Fields::of(&mut scene);
        let count = if changes.is_empty() { rng.usize(1..=3) } else { rng.usize(0..=1) };
        for _ in 0..count {
            changes.push(fields.make_one_wild(rng));
        }
        must_be_refused |= fields.has_nan();
        Self { scene, changes, must_be_refused }
    }
}

// What must hold.

/// Gives the value, if there is one.
#[track_caller]
fn expect_kind<T>(result: Result<T>) -> Option<T> {
    if let Err(error) = &result {
        assert_ne!(error.kind(), ErrorKind::Other, "{error}");
    }
    result.ok()
}

/// Says whether it rendered.
fn render(scene: &Scene) -> bool {
    let Some(picture) = expect_kind(jobs::render(scene, |_| ControlFlow::Continue(()))) else { return false };
    picture.validate().unwrap();
    assert!(picture.pixels.iter().all(|pixel| pixel.is_finite()), "a pixel is not finite");
    assert_eq!(UVec2::from(picture.to_rgba8(scene.settings.tone).dimensions()), scene.settings.size);
    true
}

fn measure(survey: &Survey) {
    assert!(!Measurements::of(survey).area.is_nan(), "the area is NaN");
    assert!(!Outline(survey).to_string().is_empty());
    expect_kind(survey.merged_mesh());
    expect_kind(Framing { turns: true, ..Framing::default() }.camera(survey).validate());
}

fn cast(world: &World) {
    let ray = Ray::new(Vec3::new(0.1, 0.2, 5.0), Vec3::NEG_Z);
    let hit = world.cast(Query::Closest, &[ray])[0];
    assert!(!hit.is_hit() || world.survey().try_placed(hit.path).is_some(), "a hit has a path that is not there");
}

/// Says whether it rendered.
fn try_everything(wild: &WildScene, rng: &mut Rng) -> bool {
    let scene = &wild.scene;
    let is_valid = expect_kind(scene.validate()).is_some();
    assert!(!(is_valid && wild.must_be_refused), "it was not refused");

    if let Some(survey) = expect_kind(Survey::new(scene)) {
        measure(&survey);
    }
    if let Some(world) = expect_kind(World::new(scene, Isa::Baseline)) {
        assert!(is_valid, "a bad scene was built");
        cast(&world);
    }
    let scatter = Scatter { count: 3, seed: 0, scale: [1.0, 2.0], spin: true, align: 1.0 };
    expect_kind(scatter.copies(scene, NodeId(rng.u32(..6))));

    let view = Some(pick(rng, &View::NAMED).1);
    let studio = Studio { view, material: rng.bool().then(Material::default), ..Studio::default() };
    let is_furnished = expect_kind(studio.furnish(&mut scene.clone(), rng.bool())).is_some();
    assert!(is_valid || !is_furnished, "a bad scene was furnished");

    let is_rendered = render(scene);
    assert!(is_valid || !is_rendered, "a bad scene was rendered");
    is_rendered
}

#[test]
fn a_wild_scene_gives_an_error_with_a_kind_or_finite_pixels() {
    let mut rendered = 0;
    let mut failures = Vec::new();
    for case in 0..CASES {
        let mut rng = Rng::with_seed(case);
        let wild = WildScene::new(&mut rng);
        match catch_unwind(AssertUnwindSafe(|| try_everything(&wild, &mut rng))) {
            Ok(is_rendered) => rendered += u64::from(is_rendered),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let message = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
                failures.push(format!("case {case}, with {}: {message}", wild.changes.join(" and ")));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(rendered >= CASES / 5, "only {rendered} of {CASES} scenes rendered");
}

#[test]
fn the_scenes_render_until_they_are_made_wild() {
    for seed in 0..20 {
        let scene = sound_scene(&mut Rng::with_seed(seed));
        scene.validate().unwrap();
        assert!(render(&scene), "seed {seed}");
    }
}

#[test]
fn a_nan_in_any_field_is_invalid() {
    for seed in 0..8 {
        let mut sound = sound_scene(&mut Rng::with_seed(seed));
        let count = Fields::of(&mut sound).0.len();
        for field in 0..count {
            let mut scene = sound.clone();
            let (name, mut numbers) = Fields::of(&mut scene).0.swap_remove(field);
            let place = seed as usize % numbers.len();
            numbers[place].set(f64::NAN);
            let kind = scene.validate().map_err(|error| error.kind());
            assert_eq!(kind, Err(ErrorKind::Invalid), "seed {seed}: {name}[{place}]");
        }
    }
}

#[test]
fn a_refusal_says_what_is_at_fault() {
    for (name, word, damage) in REFUSED {
        let mut rng = Rng::with_seed(0);
        let mut scene = sound_scene(&mut rng);
        damage(&mut scene, &mut rng);
        let error = scene.validate().expect_err(name);
        assert_eq!(error.kind(), ErrorKind::Invalid, "{name}: {error}");
        assert!(error.message().contains(word), "{name}: {error}");
    }
}

#[test]
fn a_survey_finds_nothing_at_a_path_or_node_out_of_range() {
    let scene = sound_scene(&mut Rng::with_seed(0));
    let survey = Survey::new(&scene).unwrap();
    for path in [survey.paths(Scene::ROOT), u64::MAX] {
        assert_eq!(survey.try_placed(path), None);
        assert_eq!(survey.placed(path).transform, DAffine3::ZERO);
    }
    assert_eq!(survey.paths(NodeId(u32::MAX)), 0);
    assert!(survey.bounds(NodeId(u32::MAX)).is_empty());
}
