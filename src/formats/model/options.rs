//! What to take from a model file.

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ModelOptions {
    /// The name of one of a glTF file's material variants.
    pub variant: Option<String>,
    /// One of the meshes of a `.serialized` file.
    pub part: Option<u64>,
    /// Whether an OBJ file's libraries of materials are left unread.
    pub skips_materials: bool,
}
