//! Typed views of buffers. All bounds are checked when one is opened, so reading from it cannot fail.

use super::document::{GltfDocument, byte_range};
use crate::{Error, Result, limits};
use glam::{Mat4, Vec3, Vec4};
use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, Index};

/// The specification's accessor types, as components per element.
pub const SCALAR: usize = 1;
pub const VEC2: usize = 2;
pub const VEC3: usize = 3;
pub const VEC4: usize = 4;
pub const MAT4: usize = 16;

/// An accessor with no buffer view is all zeros, so its count costs a file nothing. It may have this many elements,
/// or as many as the buffers have bytes.
const FREE_ZEROS: usize = 1 << 16;

pub struct Accessor<'a> {
    pub count: usize,
    /// Components per element.
    pub width: usize,
    is_normalized: bool,
    /// All zeros if absent.
    dense: Option<StridedElements<'a>>,
    sparse: Option<SparseElements<'a>>,
}

impl<'a> Accessor<'a> {
    /// Opens an accessor that must have one of these widths, and at least `least_count` elements.
    pub fn open(
        document: &'a GltfDocument,
        index: Index<json::Accessor>,
        widths: &[usize],
        least_count: usize,
    ) -> Result<Self> {
        let name = |error: Error| error.reworded(|message| format!("accessor {index}: {message}"));
        let accessor = Self::new(document, document.get(index)?).map_err(name)?;
        if !widths.contains(&accessor.width) {
            return Err(name(Error::malformed("it has the wrong type for its use")));
        }
        if accessor.count < least_count {
            return Err(name(Error::malformed(format!("it needs {least_count} elements"))));
        }
        Ok(accessor)
    }

    /// Like [`Self::open`], for a reference that may be absent.
    pub fn open_optional(
        document: &'a GltfDocument,
        index: Option<Index<json::Accessor>>,
        widths: &[usize],
        least_count: usize,
    ) -> Result<Option<Self>> {
        index.map(|index| Self::open(document, index, widths, least_count)).transpose()
    }

    fn new(document: &'a GltfDocument, json: &json::Accessor) -> Result<Self> {
        let unknown_type = || Error::malformed("its type is unknown");
        let Checked::Valid(GenericComponentType(component)) = json.component_type else { return Err(unknown_type()) };
        let Checked::Valid(accessor_type) = json.type_ else { return Err(unknown_type()) };
        limits::VERTICES.check(json.count.0)?;
        let count = json.count.0 as usize;
        let width = accessor_type.multiplicity();
        let layout = ElementLayout { count, width, component };

        let mut accessor = Self { count, width, is_normalized: json.normalized, dense: None, sparse: None };
        if let Some(view) = json.buffer_view {
            let stride = document.get(view)?.byte_stride.map(|stride| stride.0);
            let offset = json.byte_offset.unwrap_or_default();
            accessor.dense = Some(StridedElements::new(document.view_bytes(view)?, offset, stride, layout)?);
        } else if count > FREE_ZEROS {
            let most = document.stored_bytes().max(FREE_ZEROS) as u64;
            limits::Limit { most, what: "elements with no data, in a file of this size" }.check(count as u64)?;
        }
        if let Some(sparse) = &json.sparse {
            accessor.sparse = Some(SparseElements::new(document, sparse, layout)?);
        }
        Ok(accessor)
    }

    /// For colours and weights, which are fractions even if the file forgets to say so.
    #[must_use]
    pub fn normalized(self) -> Self {
        Self { is_normalized: true, ..self }
    }

    #[inline]
    pub fn index(&self, element: usize) -> u32 {
        self.components::<1>(element)[0] as u32
    }

    #[inline]
    pub fn vec3(&self, element: usize) -> Vec3 {
        self.components(element).map(|number| number as f32).into()
    }

    #[inline]
    pub fn vec4(&self, element: usize) -> Vec4 {
        self.components(element).map(|number| number as f32).into()
    }

    pub fn matrix(&self, element: usize) -> Mat4 {
        Mat4::from_cols_array(&self.components(element).map(|number| number as f32))
    }

    /// An element's components, with zeros after them.
    #[inline]
    fn components<const N: usize>(&self, element: usize) -> [f64; N] {
        let Some((elements, element)) = self.locate(element) else { return [0.0; N] };
        let numbers = std::array::from_fn(|i| if i < self.width { elements.component(element, i) } else { 0.0 });
        let largest = match elements.component {
            ComponentType::I8 if self.is_normalized => 127.0,
            ComponentType::U8 if self.is_normalized => 255.0,
            ComponentType::I16 if self.is_normalized => 32767.0,
            ComponentType::U16 if self.is_normalized => 65535.0,
            _ => return numbers,
        };
        numbers.map(|number| (number / largest).max(-1.0))
    }

    /// Where an element is stored, and its index there.
    #[inline]
    fn locate(&self, element: usize) -> Option<(StridedElements<'a>, usize)> {
        if let Some(sparse) = &self.sparse
            && let Ok(index) = sparse.indices.binary_search(&(element as u32))
        {
            return Some((sparse.values, index));
        }
        Some((self.dense?, element))
    }
}

#[derive(Clone, Copy)]
struct ElementLayout {
    count: usize,
    width: usize,
    component: ComponentType,
}

#[derive(Clone, Copy)]
struct StridedElements<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: ComponentType,
}

impl<'a> StridedElements<'a> {
    /// Checks that the elements fit in a view. With no stride, they are tightly packed.
    fn new(view: &'a [u8], offset: USize64, stride: Option<usize>, layout: ElementLayout) -> Result<Self> {
        let size = layout.width * layout.component.size();
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(size);
        if stride < size {
            return Err(Error::malformed("its elements overlap"));
        }
        let length = match layout.count {
            0 => 0,
            count => (count - 1).saturating_mul(stride).saturating_add(size),
        };
        let Some(bytes) = byte_range(view, offset.0, length as u64) else {
            return Err(Error::malformed("it runs past its buffer view"));
        };
        Ok(Self { bytes, stride, component: layout.component })
    }

    #[inline]
    fn component(self, element: usize, component: usize) -> f64 {
        let bytes = &self.bytes[element * self.stride + component * self.component.size()..];
        match self.component {
            ComponentType::I8 => bytes[0].cast_signed().into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::U16 => u16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::U32 => u32::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::F32 => f32::from_le_bytes(bytes.as_chunks().0[0]).into(),
        }
    }
}

/// Elements that replace some of an accessor's.
struct SparseElements<'a> {
    /// In ascending order.
    indices: Vec<u32>,
    values: StridedElements<'a>,
}

impl<'a> SparseElements<'a> {
    fn new(document: &'a GltfDocument, json: &Sparse, accessor: ElementLayout) -> Result<Self> {
        let Checked::Valid(IndexComponentType(index_type)) = json.indices.component_type else {
            return Err(Error::malformed("the type of its sparse indices is unknown"));
        };
        let count = usize::try_from(json.count.0).unwrap_or(usize::MAX);
        let packed = |view, offset, layout| StridedElements::new(document.view_bytes(view)?, offset, None, layout);
        let index_layout = ElementLayout { count, width: SCALAR, component: index_type };
        let indices = packed(json.indices.buffer_view, json.indices.byte_offset, index_layout)?;
        let values = packed(json.values.buffer_view, json.values.byte_offset, ElementLayout { count, ..accessor })?;
        let indices: Vec<u32> = (0..count).map(|element| indices.component(element, 0) as u32).collect();
        if !indices.is_sorted() {
            return Err(Error::malformed("its sparse indices do not ascend"));
        }
        Ok(Self { indices, values })
    }
}
