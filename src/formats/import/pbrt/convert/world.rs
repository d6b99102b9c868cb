//! Puts shapes and instances into groups.

use super::converter::{Converter, FormKey};
use super::memo::mean_scale;
use super::records::ShapeMaterial;
use super::shapes::has_area;
use crate::Result;
use crate::formats::import::builder::Name;
use crate::formats::import::group::{CurveKind, Group, Shown};
use crate::formats::import::pbrt::description::{Contents, Shape};
use crate::formats::import::pbrt::geometry::{Geometry, Quadric};
use crate::formats::import::quadrics::SPHERE_ABOUT_Z;
use crate::formats::import::sources::Source;
use crate::formats::import::value::{Table, Value, table};
use crate::mesh::Mesh;
use crate::scene::is_mirrored;
use glam::{DAffine3, DVec2};

/// This many quadrics are joined with other triangles. Any more are instances, which take less memory.
const MOST_BAKED_QUADRICS: usize = 256;
/// What pbrt assumes at the corners of a triangle that has no texture coordinates.
const DEFAULT_UVS: [DVec2; 3] = [DVec2::ZERO, DVec2::X, DVec2::ONE];

/// How a geometry is drawn.
enum Form {
    /// In the space of its group.
    Baked,
    /// As an instance of a mesh, which `matrix` takes to the shape's space.
    Instance { mesh: Name, matrix: DAffine3 },
}

impl Converter<'_, '_> {
    pub(super) fn world(&mut self, contents: Contents) -> Result<Group> {
        let Contents { shapes, mut objects, object_names, instances } = contents;
        let mut world = self.group(shapes, DAffine3::IDENTITY)?;
        let mut nodes: Vec<Option<Name>> = vec![None; objects.len()];
        for instance in instances {
            let name = &instance.object.name;
            let Some(index) = object_names.find(name, instance.object.moment) else {
                self.report_undefined("object", name, instance.source)?;
                continue;
            };
            let node = match &nodes[index] {
                Some(node) => node.clone(),
                None => {
                    // What pbrt lays out in the world is right for the first instance, and goes along with the others.
                    let group = self.group(std::mem::take(&mut objects[index]), instance.transform.start)?;
                    nodes[index].insert(group.into_node(name, instance.source, self.builder)).clone()
                }
            };
            if instance.transform.moves() {
                let moved = self.moved(Shown::Node(node).to_node(), &instance.transform, instance.source);
                world.add_child(moved, instance.source);
            } else {
                world.add_instance(Shown::Node(node), instance.transform.start, instance.source);
            }
        }
        Ok(world)
    }

    fn group(&mut self, shapes: Vec<Shape>, to_world: DAffine3) -> Result<Group> {
        let mut group = Group::default();
        for shape in shapes {
            self.add_shape(&mut group, shape, to_world)?;
        }
        Ok(group)
    }

    /// `to_world` is the group's.
    fn add_shape(&mut self, group: &mut Group, shape: Shape, to_world: DAffine3) -> Result<()> {
        let Shape { transform, source, .. } = shape;
        let shape_to_world = to_world * transform.start;
        // A shape that moves is in a node of its own.
        let (matrix, node_to_world) =
            if transform.moves() { (DAffine3::IDENTITY, shape_to_world) } else { (transform.start, to_world) };
        let unit_form = self.unit_form(&shape.geometry);
        self.placement.set(unit_form.map_or(node_to_world, |unit_form| shape_to_world * unit_form));
        let Some(material) = self.shape_material(&shape)? else { return Ok(()) };

        let is_flipped = shape.appearance.is_reversed ^ material.flips ^ (material.is_glass && is_inside_out(&shape));
        let form = match unit_form {
            Some(matrix) => {
                Form::Instance { mesh: self.mesh_of(&shape, &material, is_flipped, shape_to_world)?, matrix }
            }
            None => Form::Baked,
        };
        shape.parameters.report_unused("a shape", &mut self.builder.sources);
        let is_apart = transform.moves() || material.is_hidden_from_camera;
        let mut own_group = Group::default();
        let target = if is_apart { &mut own_group } else { &mut *group };
        match form {
            Form::Baked => bake(target, shape.geometry, matrix, &material, is_flipped, source),
            Form::Instance { mesh, matrix: unit_form } => {
                target.add_instance(Shown::Mesh { mesh, material: material.name.clone() }, matrix * unit_form, source);
            }
        }
        if is_apart {
            let mut node = Shown::Node(own_group.into_node(material.name.as_str(), source, self.builder)).to_node();
            if material.is_hidden_from_camera {
                node.set("hidden_from_camera", true);
            }
            group.add_child(if transform.moves() { self.moved(node, &transform, source) } else { node }, source);
        }
        Ok(())
    }

    /// From the space of a geometry's mesh to that of its shape, if it is drawn as an instance.
    fn unit_form(&mut self, geometry: &Geometry) -> Option<DAffine3> {
        match geometry {
            Geometry::File(_) => Some(DAffine3::IDENTITY),
            Geometry::Quadric(quadric) if quadric.is_whole_sphere() => Some(quadric.matrix * SPHERE_ABOUT_Z),
            Geometry::Quadric(quadric) if self.baked_quadrics == MOST_BAKED_QUADRICS => Some(quadric.matrix),
            Geometry::Quadric(_) => {
                self.baked_quadrics += 1;
                None
            }
            _ => None,
        }
    }

    /// The mesh of a quadric or of a file.
    fn mesh_of(
        &mut self,
        shape: &Shape,
        material: &ShapeMaterial,
        is_flipped: bool,
        to_world: DAffine3,
    ) -> Result<Name> {
        let flipped = |table: Table| if is_flipped { table.with("flip", true) } else { table };
        match &shape.geometry {
            Geometry::Quadric(quadric) => Ok(self.quadric_mesh(quadric, is_flipped, shape.source)),
            Geometry::File(name) => {
                let mut table = flipped(table! { "file" => Value::File(name.clone()), "front" => "normals" });
                if material.needs_uvs {
                    table.set("default_uvs", DEFAULT_UVS);
                }
                self.set_displacement(&mut table, shape, to_world, is_flipped)?;
                let stem = name.rsplit(['/', '\\']).next().and_then(|file| file.split('.').next());
                Ok(self.builder.mesh(stem.unwrap_or_default(), table, shape.source))
            }
            _ => self.malformed(shape.source, "this shape has no mesh of its own"),
        }
    }

    fn quadric_mesh(&mut self, quadric: &Quadric, is_flipped: bool, source: Source) -> Name {
        let is_sphere = quadric.is_whole_sphere();
        let key = FormKey { form: (!is_sphere).then(|| quadric.form()), is_flipped };
        if let Some(name) = self.unit_forms.get(&key) {
            return name.clone();
        }
        let mut table = if is_sphere {
            table! { "shape" => "sphere" }
        } else {
            table! { "file" => self.builder.mesh_file(&quadric.mesh()) }
        };
        if is_flipped {
            table.set("flip", true);
        }
        let name = self.builder.mesh(if is_sphere { "ball" } else { "quadric" }, table, source);
        self.unit_forms.insert(key, name.clone());
        name
    }
}

/// pbrt turns a mirrored quadric inside out. Only glass shows it, since a lamp is still sampled on its outside.
fn is_inside_out(shape: &Shape) -> bool {
    matches!(shape.geometry, Geometry::Quadric(_)) && is_mirrored(&shape.transform.start.matrix3)
}

fn bake(
    group: &mut Group,
    geometry: Geometry,
    matrix: DAffine3,
    material: &ShapeMaterial,
    is_flipped: bool,
    source: Source,
) {
    let mut add = |mut mesh: Mesh, matrix: DAffine3| {
        // The loader would refuse a file of such faces alone.
        if !has_area(&mesh, matrix) {
            return;
        }
        if mesh.uvs.is_empty() && material.needs_uvs {
            mesh.give_each_triangle(DEFAULT_UVS.map(|uv| uv.as_vec2()));
        }
        if is_flipped {
            mesh.flip();
        }
        group.add_triangles(mesh, matrix, material.name.clone(), source);
    };
    match geometry {
        Geometry::Triangles(mesh) | Geometry::Patches { mesh, .. } => add(*mesh, matrix),
        Geometry::Quadric(quadric) => add(quadric.mesh(), matrix * quadric.matrix),
        Geometry::File(_) => {}
        Geometry::Curves(mut curves) => {
            curves.allow_for_caps();
            let scale = mean_scale(matrix);
            for point in &mut curves.points {
                let position = matrix.transform_point3(point.truncate().as_dvec3());
                *point = position.extend(f64::from(point.w) * scale).as_vec4();
            }
            let kind = CurveKind { material: material.name.clone(), basis: "bezier", style: curves.style };
            let mut start = 0;
            for count in curves.counts.into_iter().map(|count| count as usize) {
                group.add_curve(&curves.points[start..start + count], kind.clone(), source);
                start += count;
            }
        }
    }
}
