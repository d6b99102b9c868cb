//! 3MF's groups of properties: base materials, colours, texture coordinates, and mixtures and layers of those.

use super::attributes::{color, local_name, number, numbers, read_children, text};
use super::package::Package;
use crate::formats::model::materials::{image_or_warning, vertex_color_material};
use crate::formats::model::vertices::finite_uv;
use crate::formats::xml_reader::{Elements, Node};
use crate::scene::{Material, MaterialId, Pattern, Scene, Texture, TextureFilter, TextureMix, Textured, Wrap};
use crate::{Error, Result, limits};
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use std::path::Path;

const ALPHA: usize = 3;

/// What a property does to a triangle's corner.
#[derive(Clone, Copy)]
pub struct Paint {
    pub material: Option<MaterialId>,
    /// It multiplies the material's.
    pub color: Vec3,
    pub uv: Vec2,
}

impl Paint {
    pub const NONE: Self = Self { material: None, color: Vec3::ONE, uv: Vec2::ZERO };
}

#[derive(Clone, Copy)]
struct Property {
    paint: Paint,
    /// What it is as a layer of another.
    layer: Layer,
}

#[derive(Clone, Copy)]
enum Layer {
    /// Linear, with its alpha.
    Color(Vec4),
    Texture(u32),
}

/// The groups of one part, each of which comes before its first use.
pub struct Properties<'a> {
    part: &'a Path,
    package: &'a Package<'a>,
    scene: &'a mut Scene,
    groups: HashMap<u32, Vec<Property>>,
    /// Those whose images could be read.
    textures: HashMap<u32, Texture>,
    /// By texture, and by the bits of the colour that shows through it.
    materials: HashMap<(Option<u32>, Option<[u32; 3]>), MaterialId>,
}

impl<'a> Properties<'a> {
    pub fn new(part: &'a Path, package: &'a Package<'a>, scene: &'a mut Scene) -> Self {
        let (groups, textures, materials) = Default::default();
        Self { part, package, scene, groups, textures, materials }
    }

    pub fn warn(&self, warning: Error) {
        self.package.files.warn(warning.in_file(self.part));
    }

    pub fn paint(&self, group: u32, index: u32) -> Paint {
        self.property(group, index).map_or(Paint::NONE, |property| property.paint)
    }

    fn property(&self, group: u32, index: u32) -> Option<Property> {
        let property = self.groups.get(&group).and_then(|properties| properties.get(index as usize));
        if property.is_none() {
            self.warn(Error::malformed(format!("a plain material stands in for what property group {group} lacks")));
        }
        property.copied()
    }

    /// Resources of other kinds are passed over.
    pub fn read_resource(&mut self, elements: &mut Elements, node: &Node) -> Result<()> {
        let group = match local_name(node.tag) {
            "texture2d" => return self.read_texture(node),
            "basematerials" => read_children(elements, node, "base", |base| self.read_base(base))?,
            "colorgroup" => read_children(elements, node, "color", |child| Ok(self.plain(color(child, "color")?)))?,
            "texture2dgroup" => self.read_coordinates(elements, node)?,
            "compositematerials" => self.read_composites(elements, node)?,
            "multiproperties" => self.read_layers(elements, node)?,
            _ => return Ok(()),
        };
        self.groups.insert(number(node, "id")?, group);
        Ok(())
    }

    fn read_texture(&mut self, node: &Node) -> Result<()> {
        let files = self.package.files;
        let image = self.package.find(text(node, "path")?).and_then(|path| files.image(&path));
        let Some(image) = image_or_warning(image, files, &|warning| warning.in_file(self.part))? else { return Ok(()) };
        let mut texture = Texture::new(image);
        texture.wrap = ["tilestyleu", "tilestylev"].map(|name| match node.attribute(name) {
            Some("clamp" | "none") => Wrap::Clamp,
            Some("mirror") => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        if node.attribute("filter") == Some("nearest") {
            texture.filter = TextureFilter::Nearest;
        }
        self.textures.insert(number(node, "id")?, texture);
        Ok(())
    }

    fn read_base(&mut self, node: &Node) -> Result<Property> {
        let color = color(node, "displaycolor")?.truncate();
        let name = node.attribute("name").unwrap_or_default().to_owned();
        let material = Some(self.scene.add_material(Material { name, color: color.into(), ..Material::default() }));
        Ok(Property { paint: Paint { material, ..Paint::NONE }, layer: Layer::Color(color.extend(1.0)) })
    }

    fn plain(&mut self, color: Vec4) -> Property {
        let paint = Paint { material: Some(self.material(None, None)), color: color.truncate(), uv: Vec2::ZERO };
        Property { paint, layer: Layer::Color(color) }
    }

    fn read_coordinates(&mut self, elements: &mut Elements, node: &Node) -> Result<Vec<Property>> {
        let texture = number(node, "texid")?;
        let material = self.textures.contains_key(&texture).then(|| self.material(Some(texture), None));
        read_children(elements, node, "tex2coord", |child| {
            let uv = finite_uv(Vec2::new(number(child, "u")?, number(child, "v")?));
            Ok(Property { paint: Paint { material, uv, ..Paint::NONE }, layer: Layer::Texture(texture) })
        })
    }

    /// A mixture of base materials has the mean of their colours.
    fn read_composites(&mut self, elements: &mut Elements, node: &Node) -> Result<Vec<Property>> {
        let group = number(node, "matid")?;
        let indices: Vec<u32> = numbers(node, "matindices")?;
        read_children(elements, node, "composite", |child| {
            let mut sum = Vec4::ZERO;
            for (&index, share) in indices.iter().zip(numbers::<f32>(child, "values")?) {
                if let Some(Property { layer: Layer::Color(color), .. }) = self.property(group, index) {
                    sum += color * share;
                }
            }
            // Each alpha is 1, so theirs adds up the shares.
            let mean = sum / sum.w;
            Ok(self.plain(if mean.is_finite() { mean.saturate() } else { default_color().extend(1.0) }))
        })
    }

    fn read_layers(&mut self, elements: &mut Elements, node: &Node) -> Result<Vec<Property>> {
        let groups: Vec<u32> = numbers(node, "pids")?;
        limits::MATERIAL_DEPTH.check(groups.len() as u64)?;
        let methods: Vec<&str> = node.attribute("blendmethods").unwrap_or_default().split_ascii_whitespace().collect();
        read_children(elements, node, "multi", |child| {
            let indices: Vec<u32> = numbers(child, "pindices")?;
            let mut stack = Stack { color: Vec3::ONE, texture: None, under_texture: None, uv: Vec2::ZERO };
            for (level, &group) in groups.iter().enumerate() {
                let Some(property) = self.property(group, indices.get(level).copied().unwrap_or(0)) else { continue };
                // The first layer is opaque, as if it multiplied white.
                self.add_layer(&mut stack, property, level == 0 || methods.get(level - 1) == Some(&"multiply"));
            }
            let material = Some(self.material(stack.texture, stack.under_texture));
            let paint = Paint { material, color: stack.color, uv: stack.uv };
            Ok(Property { paint, layer: Layer::Color(stack.color.extend(1.0)) })
        })
    }

    fn add_layer(&self, stack: &mut Stack, property: Property, multiplies: bool) {
        match property.layer {
            Layer::Color(color) if multiplies => stack.color *= color.truncate(),
            Layer::Texture(texture) if !self.textures.contains_key(&texture) => {}
            _ if stack.texture.is_some() => self.warn(Error::unsupported("layers over a texture are left out")),
            Layer::Color(color) => stack.color = stack.color.lerp(color.truncate(), color.w),
            Layer::Texture(texture) => {
                stack.texture = Some(texture);
                stack.uv = property.paint.uv;
                if !multiplies {
                    stack.under_texture = Some(std::mem::replace(&mut stack.color, Vec3::ONE));
                }
            }
        }
    }

    /// One that the corners' colours multiply.
    fn material(&mut self, texture: Option<u32>, under_texture: Option<Vec3>) -> MaterialId {
        *self.materials.entry((texture, under_texture.map(bytemuck::cast))).or_insert_with(|| {
            let mut material = vertex_color_material();
            if let Some(id) = texture {
                let image = self.textures[&id].clone();
                material.name = format!("texture {id}");
                material.color.texture = Some(match under_texture {
                    Some(color) => over_color(image, color),
                    None => image,
                });
            }
            self.scene.add_material(material)
        })
    }
}

/// The layers of a property so far: a colour, times a texture that may lie over another colour.
struct Stack {
    color: Vec3,
    texture: Option<u32>,
    under_texture: Option<Vec3>,
    uv: Vec2,
}

fn default_color() -> Vec3 {
    Material::default().color.value
}

/// An image whose alpha lets a colour show through.
fn over_color(image: Texture, color: Vec3) -> Texture {
    let amount = Textured { value: 1.0, texture: Some(Texture { channel: ALPHA, ..image.clone() }) };
    let colors = vec![color.into(), Textured { value: Vec3::ONE, texture: Some(image) }];
    Pattern::Mix(TextureMix { colors, amount }.into()).into()
}
