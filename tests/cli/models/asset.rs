//! Builds glTF files.

use base64::prelude::*;
use serde_json::{Value, json};

pub struct Asset {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Asset {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), buffer: Vec::new() }
    }

    /// One node with a square from (0, 0, 0) to (1, 1, 0) that faces +Z. Its accessors are 0 to 2.
    pub fn square() -> Self {
        let mut asset = Self::new();
        let positions = asset.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
        let uvs = asset.floats(&[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        let indices = asset.bytes(&[[0], [1], [2], [0], [2], [3]]);
        let primitive = json!({"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}, "indices": indices});
        asset.add("meshes", json!({"primitives": [primitive]}));
        asset.add("nodes", json!({"mesh": 0}));
        asset
    }

    /// The first primitive of the first mesh.
    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Appends to a list, and returns the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let bytes: Vec<u8> = elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        self.accessor(&bytes, 5126, N, elements.len())
    }

    pub fn bytes<const N: usize>(&mut self, elements: &[[u8; N]]) -> usize {
        self.accessor(elements.as_flattened(), 5121, N, elements.len())
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let shape = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytes);
        self.add("accessors", json!({"bufferView": view, "componentType": component, "type": shape, "count": count}))
    }

    /// Embeds an image of one row, clamped at its edges, and returns a reference to its texture.
    pub fn texture(&mut self, texels: &[[u8; 4]]) -> Value {
        let view = self.view(&super::png(texels));
        let image = self.add("images", json!({"bufferView": view, "mimeType": "image/jpeg"}));
        let sampler = self.add("samplers", json!({"wrapS": 33071}));
        json!({"index": self.add("textures", json!({"source": image, "sampler": sampler}))})
    }

    /// Gives the first primitive a material.
    pub fn paint(&mut self, material: Value) {
        self.primitive()["material"] = self.add("materials", material).into();
    }

    /// Adds a node with the file's only light.
    pub fn light(&mut self, light: Value, position: [f32; 3]) {
        self.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [light]}});
        self.add("nodes", json!({"translation": position, "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    }

    fn with_buffer(&self, uri: Option<String>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        format!("{json:#}")
    }

    pub fn gltf(&self) -> String {
        self.with_buffer(Some(format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.buffer))))
    }

    /// The JSON, and the buffer that it expects at `uri`.
    pub fn in_two_files(&self, uri: &str) -> (String, &[u8]) {
        (self.with_buffer(Some(uri.into())), &self.buffer)
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = self.with_buffer(None).into_bytes().into();
        gltf::Glb { header, json, bin: Some(self.buffer[..].into()) }.to_vec().unwrap()
    }
}
