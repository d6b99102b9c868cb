//! `KHR_draco_mesh_compression`, which packs the triangles and attributes of a primitive.

use super::document::GltfDocument;
use super::extensions::DRACO;
use super::parse::parse_extension;
use super::primitive::has_triangles;
use crate::formats::decoders::guarded;
use crate::math::{check_memory, parallel};
use crate::{Error, Result, limits};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointAttribute, PointIndex};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Stride, View};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PackedPrimitive {
    buffer_view: Index<View>,
    /// The id of each within the Draco data.
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

/// What one Draco stream holds, with its bytes in `D`.
struct PlainMesh<D> {
    indices: PlainArray<D>,
    attributes: BTreeMap<u32, PlainArray<D>>,
}

struct PlainArray<D> {
    data: D,
    count: usize,
    stride: usize,
    component: ComponentType,
}

/// Gives each packed primitive accessors of plain data. A stream is decoded once, however many primitives use it.
pub fn decompress(document: &mut GltfDocument) -> Result<()> {
    let mut users: BTreeMap<Index<View>, Vec<_>> = BTreeMap::new();
    for (mesh, json) in document.root.meshes.iter().enumerate() {
        for (primitive, json) in json.primitives.iter().enumerate() {
            if let Some(packed) = packed_primitive(json).map_err(|error| in_mesh(mesh, error))? {
                users.entry(packed.buffer_view).or_default().push((mesh, primitive, packed));
            }
        }
    }
    let total_bytes = AtomicU64::new(0);
    let decoded = parallel::map_each(users.keys(), |&view| decode(document.view_bytes(view)?, &total_bytes));
    for (users, plain) in users.into_values().zip(decoded) {
        let plain = plain.map_err(|error| in_mesh(users[0].0, error))?.store_in(document);
        for (mesh, primitive, packed) in users {
            let json = document.root.meshes[mesh].primitives[primitive].clone();
            let json = with_plain_data(json, &packed, &plain, document).map_err(|error| in_mesh(mesh, error))?;
            document.root.meshes[mesh].primitives[primitive] = json;
        }
    }
    Ok(())
}

fn in_mesh(mesh: usize, error: Error) -> Error {
    error.reworded(|message| format!("mesh {mesh}: {message}"))
}

fn packed_primitive(primitive: &Primitive) -> Result<Option<PackedPrimitive>> {
    let extension = primitive.extensions.as_ref().and_then(|all| all.others.get(DRACO));
    extension.filter(|_| has_triangles(primitive)).map(parse_extension).transpose()
}

/// `total_bytes` counts what all of a file's streams expand to.
fn decode(bytes: &[u8], total_bytes: &AtomicU64) -> Result<PlainMesh<Vec<u8>>> {
    let spend = |bytes: u64| {
        limits::UNPACKED_BYTES.check(total_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes)?;
        check_memory(bytes)
    };
    // Once the file is over the limit, its other streams are not worth decoding.
    spend(0)?;
    let most = DecodeLimits::default().with_max_faces(limits::TRIANGLES.most);
    let mut mesh = draco_core::Mesh::new();
    guarded("its Draco data", || {
        MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(most), &mut mesh)
    })?;

    let corners = mesh.faces().as_flattened();
    let stride = size_of::<u32>();
    spend((corners.len() * stride) as u64)?;
    let data = corners.iter().flat_map(|corner| corner.0.to_le_bytes()).collect();
    let indices = PlainArray { data, count: corners.len(), stride, component: ComponentType::U32 };

    let count = mesh.num_points();
    let mut attributes = BTreeMap::new();
    for attribute in (0..mesh.num_attributes()).map(|id| mesh.attribute(id)) {
        let Some(component) = component_type(attribute.data_type()) else { continue };
        let stride = usize::from(attribute.num_components()) * component.size();
        spend(count as u64 * stride as u64)?;
        let data = guarded("its Draco data", || values_by_point(attribute, count, stride).ok_or("a value is missing"))?;
        attributes.insert(attribute.unique_id(), PlainArray { data, count, stride, component });
    }
    Ok(PlainMesh { indices, attributes })
}

fn component_type(data_type: DataType) -> Option<ComponentType> {
    Some(match data_type {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Int32 | DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        _ => return None,
    })
}

/// Draco stores a value once, however many points have it.
fn values_by_point(attribute: &PointAttribute, count: usize, value_bytes: usize) -> Option<Vec<u8>> {
    let stored = attribute.buffer().data();
    let mut values = Vec::with_capacity(count * value_bytes);
    for point in 0..count as u32 {
        let value = attribute.mapped_index(PointIndex(point)).0 as usize;
        let start = value.checked_mul(attribute.byte_stride() as usize)?;
        values.extend_from_slice(stored.get(start..)?.get(..value_bytes)?);
    }
    Some(values)
}

impl PlainMesh<Vec<u8>> {
    fn store_in(self, document: &mut GltfDocument) -> PlainMesh<Index<View>> {
        let mut store = |PlainArray { data, count, stride, component }| {
            let view = View { byte_stride: Some(Stride(stride)), ..document.add_buffer(data) };
            PlainArray { data: document.root.push(view), count, stride, component }
        };
        let indices = store(self.indices);
        PlainMesh { indices, attributes: self.attributes.into_iter().map(|(id, array)| (id, store(array))).collect() }
    }
}

/// Counts and component types are those of the Draco data, since exporters often leave others in the JSON.
fn with_plain_data(
    mut primitive: Primitive,
    packed: &PackedPrimitive,
    plain: &PlainMesh<Index<View>>,
    document: &mut GltfDocument,
) -> Result<Primitive> {
    for (semantic, id) in &packed.attributes {
        let Some(index) = primitive.attributes.get_mut(semantic) else { continue };
        let Some(array) = plain.attributes.get(id) else {
            return Err(Error::malformed(format!("its Draco data has no attribute {id}")));
        };
        let declared = document.get(*index)?;
        let accessor = array.accessor(declared.type_, declared.normalized);
        *index = document.root.push(accessor);
    }
    primitive.indices = Some(document.root.push(plain.indices.accessor(Checked::Valid(Type::Scalar), false)));
    primitive.mode = Checked::Valid(Mode::Triangles);
    Ok(primitive)
}

impl PlainArray<Index<View>> {
    fn accessor(&self, type_: Checked<Type>, normalized: bool) -> json::Accessor {
        json::Accessor {
            buffer_view: Some(self.data),
            byte_offset: None,
            count: self.count.into(),
            component_type: Checked::Valid(GenericComponentType(self.component)),
            extensions: None,
            extras: Default::default(),
            type_,
            min: None,
            max: None,
            name: None,
            normalized,
            sparse: None,
        }
    }
}
