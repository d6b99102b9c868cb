//! Bytes to values and back.

mod archive;
pub(crate) mod camera_files;
pub(crate) mod chart;
pub mod curve_file;
mod decoders;
mod files;
pub(crate) mod film_file;
pub mod grid_file;
pub mod ies;
pub mod image_file;
pub mod import;
pub(crate) mod input;
pub mod mesh_file;
pub mod model;
pub mod npy;
mod output;
mod records;
pub mod reference;
pub mod scene_file;
pub mod svg;
pub mod test_report;
mod xml;
mod xml_reader;

pub use files::Files;
pub use image_file::decode::decode_image;
pub use input::unpacked_name;
pub(crate) use output::{FileLock, check_not_checkpoint};
pub use output::{
    FileSet, check_checkpoint_writable, check_distinct, check_extension, check_no_link, check_not_input,
    check_writable, write_atomically,
};
pub use scene_file::{LoadOptions, Loaded, load};
