//! Which extensions are applied, which leave a picture alone, and which are named in a warning.

use crate::formats::model::errors::quoted;
use crate::{Error, Result};
use gltf::json;
use serde_json::{Map, Value};

const APPLIED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_retroreflection",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// Behaviour, metadata and levels of detail, none of which shows in a still of the default scene.
const UNSEEN: &[&str] = &[
    "AGI_articulations",
    "AGI_stk_metadata",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "FB_geometry_metadata",
    "GODOT_single_root",
    "GRIFFEL_bim_data",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
];

/// Other encodings of images. A texture that has no plain image beside one gives its own warning.
const IMAGE_CODECS: &[&str] = &["EXT_texture_astc", "EXT_texture_avif", "MSFT_texture_dds"];

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const BASIS: &str = "KHR_texture_basisu";
const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// These take the feature `compressed-gltf`. A file that does not require them holds the same data uncompressed.
const COMPRESSIONS: &[&str] = &[DRACO, BASIS, MESHOPT[0], MESHOPT[1]];

/// Extensions that add to a picture which is sound without them. So do all of `KHR_materials_`.
const EXTRAS: &[&str] = &["EXT_lights_ies", "EXT_lights_image_based", "KHR_gaussian_splatting"];

/// Refuses a file whose data may mean something else under an extension that it requires.
pub fn check_required(tree: &Value) -> Result<()> {
    let Some(required) = tree["extensionsRequired"].as_array() else { return Ok(()) };
    #[cfg(not(feature = "compressed-gltf"))]
    if let Some(name) = required.iter().filter_map(Value::as_str).find(|name| COMPRESSIONS.contains(name)) {
        return Err(crate::formats::decoders::missing_feature(name));
    }
    let can_open = |name: &str| {
        name.starts_with("KHR_materials_") || is_in(&[APPLIED, UNSEEN, IMAGE_CODECS, COMPRESSIONS, EXTRAS], name)
    };
    let unknown = required.iter().filter_map(Value::as_str).filter(|name| !can_open(name));
    let names: Vec<String> = unknown.map(|name| quoted(name.as_bytes())).collect();
    if names.is_empty() {
        return Ok(());
    }
    let names = names.join(", ");
    Err(Error::unsupported(format!("requires an extension that is not supported: {names}; export it without")))
}

/// A warning for each extension that may show. Those of materials are judged one by one, by [`unapplied_layers`].
pub fn warnings(root: &json::Root) -> Vec<Error> {
    let mut warnings = Vec::new();
    let of_materials: foldhash::HashSet<&String> =
        root.materials.iter().filter_map(untyped_extensions).flat_map(Map::keys).collect();
    for name in root.extensions_used.iter().chain(&root.extensions_required) {
        if !is_in(&[APPLIED, UNSEEN, IMAGE_CODECS, COMPRESSIONS], name) && !of_materials.contains(name) {
            warnings.push(not_applied(&quoted(name.as_bytes()), "the model"));
        }
    }
    if let Some(version) = root.asset.min_version.as_ref().filter(|version| *version != "2.0") {
        warnings.push(not_applied(&format!("what is new in glTF {}", version.escape_debug()), "the model"));
    }
    warnings
}

/// The extensions that would change a material's look, each in quotes.
pub fn unapplied_layers(material: &json::Material) -> Vec<String> {
    let names = untyped_extensions(material).into_iter().flat_map(Map::keys);
    names.filter(|name| !is_in(&[APPLIED, UNSEEN], name)).map(|name| quoted(name.as_bytes())).collect()
}

/// Either of meshopt's extensions, among those of a buffer or a view.
pub fn meshopt_extension(all: &Map<String, Value>) -> Option<&Value> {
    MESHOPT.iter().find_map(|name| all.get(*name))
}

pub fn not_applied(feature: &str, subject: &str) -> Error {
    Error::unsupported(format!("{feature} is not applied, so {subject} may look different"))
}

/// Those that the crate has no type for.
fn untyped_extensions(material: &json::Material) -> Option<&Map<String, Value>> {
    Some(&material.extensions.as_ref()?.others)
}

fn is_in(lists: &[&[&str]], name: &str) -> bool {
    lists.iter().any(|list| list.contains(&name))
}
