//! The shapes that have no file, with Mitsuba's texture coordinates.

use super::document::Class;
use super::importer::{Form, Importer, Primitive};
use super::materials::Placement;
use super::plugin::Plugin;
use super::records::{Input, Role, UvLayout};
use super::transforms::{frame_about, uniform_scale};
use crate::Result;
use crate::formats::import::builder::Name;
use crate::formats::import::group::{Group, Shown};
use crate::formats::import::quadrics::{SPHERE_ABOUT_Z, SurfacePoint, revolve};
use crate::formats::import::value::{Value, table};
use crate::mesh::Mesh;
use crate::scene::is_mirrored;
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec2Swizzles, Vec3};

/// Rounds of subdivision, which give 512 by 512 cells.
const HEIGHT_FIELD_ROUNDS: u32 = 9;

impl<'a> Importer<'a, '_> {
    /// Rectangles are often stretched or pressed flat, and cost less as triangles than as instances.
    pub fn add_rectangle(&mut self, shape: Plugin<'a>, group: &mut Group) -> Result<()> {
        shape.ignore(&["face_normals"]);
        let mut mesh = rectangle();
        let is_flipped = shape.flag("flip_normals", false)?;
        if is_flipped {
            mesh.flip();
        }
        let to_world = shape.transform("to_world")?;
        let layout = UvLayout::Parametric.reversed_if(is_flipped != is_mirrored(&to_world.matrix3));
        let placement = Placement { layout, to_world: DAffine3::IDENTITY, has_back: true };
        let material = self.material(shape, shape.child(Class::Bsdf), placement)?;
        group.add_triangles(mesh, to_world, material, shape.source());
        Ok(())
    }

    pub fn add_primitive(&mut self, shape: Plugin<'a>, group: &mut Group) -> Result<()> {
        shape.ignore(&["face_normals"]);
        let given = shape.transform("to_world")?;
        let (form, layout, to_world) = match shape.kind() {
            "sphere" => (Form::Sphere, UvLayout::Upward, place_sphere(shape, given)?),
            "cube" => (Form::Cube, UvLayout::Downward, given),
            "disk" => (Form::Disk, UvLayout::Parametric, given),
            _ => (Form::Cylinder, UvLayout::Parametric, given * place_cylinder(shape)?),
        };
        let is_flipped = shape.flag("flip_normals", false)?;
        let layout = layout.reversed_if(is_flipped != is_mirrored(&to_world.matrix3));
        let mesh = self.primitive(Primitive { form, is_flipped }, shape);
        let material =
            self.material(shape, shape.child(Class::Bsdf), Placement { layout, to_world, has_back: true })?;
        group.add_instance(Shown::Mesh { mesh, material }, to_world, shape.source());
        Ok(())
    }

    fn primitive(&mut self, primitive: Primitive, shape: Plugin) -> Name {
        if let Some(name) = self.made.primitives.get(&primitive) {
            return name.clone();
        }
        let mut table = match primitive.form {
            Form::Sphere => table! { "shape" => "sphere" },
            Form::Cube => table! { "file" => self.builder.mesh_file(&cube()) },
            Form::Disk => table! { "file" => self.builder.mesh_file(&disk()) },
            Form::Cylinder => table! { "file" => self.builder.mesh_file(&cylinder()) },
        };
        if primitive.is_flipped {
            table.set("flip", true);
        }
        let name = self.builder.mesh(&format!("unit-{}", shape.kind()), table, shape.source());
        self.made.primitives.insert(primitive, name.clone());
        name
    }

    /// Mitsuba 0.6's rectangle whose points are raised by a texture or an image.
    pub fn add_height_field(&mut self, shape: Plugin<'a>, group: &mut Group) -> Result<()> {
        self.warn(shape, format!("{shape} is resampled, to 512 by 512 cells"));
        shape.ignore(&["width", "height"]);
        let layout = UvLayout::Parametric;
        let heights = match shape.child(Class::Texture) {
            Some(texture) => self.texture(texture, Role::Surface, layout)?,
            None => {
                let image = table! { "image" => Value::File(shape.file(&self.builder.sources)?), "encoding" => "srgb", "wrap" => "clamp" };
                Input::texture(shape.hint(), image.with("scale", [1.0, -1.0]).with("offset", [0.0, 1.0]))
            }
        };
        let is_flipped = shape.flag("flip_normals", false)?;
        let mut table = table! { "file" => self.builder.mesh_file(&rectangle()), "flip" => is_flipped };
        let mut to_world = shape.transform("to_world")?;
        let scale = shape.number("scale", 1.0)?;
        match self.number_key(heights, shape) {
            Value::Number(height) => to_world *= DAffine3::from_translation(DVec3::Z * height * scale),
            texture => {
                table.set("subdivide", HEIGHT_FIELD_ROUNDS);
                table.set("subdivision", "linear");
                table.set("displacement", texture);
                table.set("displacement_scale", if is_flipped { -scale } else { scale });
                table.set("displacement_middle", 0.0);
            }
        }
        table.set("normals", if shape.flag("shading_normals", true)? { "smooth" } else { "flat" });
        let mesh = self.builder.mesh(shape.hint(), table, shape.source());
        let material =
            self.material(shape, shape.child(Class::Bsdf), Placement { layout, to_world, has_back: true })?;
        group.add_instance(Shown::Mesh { mesh, material }, to_world, shape.source());
        Ok(())
    }
}

fn place_sphere(shape: Plugin, mut given: DAffine3) -> Result<DAffine3> {
    let scale = given.x_axis.length();
    let center = shape.vector("center")?.unwrap_or_default();
    // Mitsuba 0.6 scales the radius alone.
    given.translation = given.transform_point3(if shape.is_legacy() && scale > 0.0 { center / scale } else { center });
    // A sphere stays one, whatever its transform.
    if uniform_scale(given.matrix3).is_none() {
        given.matrix3 = DMat3::IDENTITY * scale;
    }
    Ok(given * DAffine3::from_scale(DVec3::splat(shape.number("radius", 1.0)?.abs())) * SPHERE_ABOUT_Z)
}

fn place_cylinder(shape: Plugin) -> Result<DAffine3> {
    let start = shape.vector("p0")?.unwrap_or(DVec3::ZERO);
    let axis = shape.vector("p1")?.unwrap_or(DVec3::Z) - start;
    let radius = shape.number("radius", 1.0)?.abs();
    let frame = frame_about(axis.normalize_or(DVec3::Z));
    Ok(DAffine3::from_cols(frame.x_axis * radius, frame.y_axis * radius, axis, start))
}

fn rectangle() -> Mesh {
    let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    let positions = uvs.iter().map(|uv| (uv * 2.0 - 1.0).extend(0.0)).collect();
    Mesh { uvs, ..Mesh::new(positions, vec![[0, 1, 2], [0, 2, 3]]) }
}

fn cube() -> Mesh {
    // Each face's normal, and the way in which `u` grows on it.
    let faces = [
        [Vec3::NEG_Y, Vec3::Z],
        [Vec3::Y, Vec3::NEG_X],
        [Vec3::X, Vec3::Y],
        [Vec3::Z, Vec3::Y],
        [Vec3::NEG_X, Vec3::Y],
        [Vec3::NEG_Z, Vec3::NEG_Y],
    ];
    let face = rectangle();
    let mut mesh = Mesh::default();
    for [normal, along_u] in faces {
        let first = mesh.positions.len() as u32;
        mesh.triangles.extend(face.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
        mesh.positions
            .extend(face.positions.iter().map(|corner| normal + along_u * corner.x + normal.cross(along_u) * corner.y));
        mesh.uvs.extend(face.uvs.iter().map(|uv| uv.with_y(1.0 - uv.y)));
    }
    mesh
}

/// `u` is the distance from the middle, and `v` the angle.
fn disk() -> Mesh {
    let mut mesh = revolve(1.0, 1, &|radius| SurfacePoint { position: DVec3::X * radius, normal: DVec3::Z });
    mesh.uvs.iter_mut().for_each(|uv| *uv = uv.yx());
    // Of each cell's two triangles, one has no area.
    mesh.triangles
        .retain(|triangle| triangle.iter().filter(|&&vertex| mesh.uvs[vertex as usize].x == 0.0).count() == 1);
    mesh
}

fn cylinder() -> Mesh {
    revolve(1.0, 1, &|height| SurfacePoint { position: DVec3::new(1.0, 0.0, height), normal: DVec3::X })
}
