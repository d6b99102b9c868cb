//! Comparing two image files, or two folders of them.

mod parts;
mod verdict;

pub use verdict::{Comparison, Options, PartDifference, Verdict};

use crate::formats::image_file::{self, Encoding, further_parts};
use crate::formats::{check_no_link, check_not_checkpoint, check_not_input};
use crate::math::parallel;
use crate::picture::metrics::{self, Image};
use crate::picture::{Picture, Tone};
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Compares two files, of which the first is the reference. If their sizes differ, no map is written.
pub fn compare_files(reference: &Path, test: &Path, options: &Options) -> Result<Comparison> {
    if let Some(diff) = &options.diff {
        check_not_input(diff, &[reference.to_owned(), test.to_owned()])?;
        image_file::check_output(diff)?;
    }
    let (comparison, map) = compare(reference, test, options)?;
    if let Some(path) = &options.diff
        && let Some(map) = map
    {
        save_map(path, &map)?;
    }
    Ok(comparison)
}

/// Compares the images of the same name in two folders and the folders below them, and lists them by that name. Maps
/// are written for those that do not pass. An image that cannot be read does not stop the others.
pub fn compare_folders(reference: &Path, test: &Path, options: &Options) -> Result<Vec<(PathBuf, Result<Comparison>)>> {
    let names = Vec::from_iter(&image_names(reference)? | &image_names(test)?);
    if names.is_empty() {
        return Err(
            Error::invalid(format!("neither this folder nor {} holds an image", test.display())).in_file(reference)
        );
    }
    if let Some(diff) = &options.diff {
        prepare_map_folder(diff, [reference, test])?;
    }
    let mut compared = Vec::new();
    // A batch at a time, so that no more pairs are in memory than there are threads.
    for batch in names.chunks(rayon::current_num_threads()) {
        let compare_one = |name: &PathBuf| (name.clone(), compare_in_folders(reference, test, name, options));
        compared.extend(parallel::map_slice(batch, 1, compare_one));
    }
    Ok(compared)
}

fn compare_in_folders(reference: &Path, test: &Path, name: &Path, options: &Options) -> Result<Comparison> {
    let reference = reference.join(name);
    let test = test.join(name);
    if !(reference.exists() && test.exists()) {
        let sizes = [size_if_there(&reference)?, size_if_there(&test)?];
        return Ok(Comparison::unscored(Verdict::Missing, sizes));
    }
    let (comparison, map) = compare(&reference, &test, options)?;
    if !comparison.verdict.passes()
        && let Some(folder) = &options.diff
        && let Some(map) = map
    {
        let path = folder.join(name).with_added_extension("diff.png");
        check_no_link(&path, folder)?;
        check_not_checkpoint(&path)?;
        create_folder(path.parent().unwrap_or(folder))?;
        save_map(&path, &map)?;
    }
    Ok(comparison)
}

fn size_if_there(path: &Path) -> Result<Option<[u32; 2]>> {
    if path.exists() { Ok(Some(load(path)?.size().into())) } else { Ok(None) }
}

fn load(path: &Path) -> Result<Image> {
    image_file::load(path).map(Image::from)
}

fn compare(reference: &Path, test: &Path, options: &Options) -> Result<(Comparison, Option<Picture>)> {
    let (mut comparison, map) = match parallel::join(|| load(reference), || load(test)) {
        (Err(a), Err(b)) if has_only_layers(reference, &a) && has_only_layers(test, &b) => {
            (Comparison::unscored(Verdict::Identical, [None; 2]), None)
        }
        (reference, test) => compare_pictures(&reference?, &test?, options),
    };
    if parts::have_same_bytes([reference, test])? {
        return Ok((comparison, map));
    }
    comparison.parts = parts::compare([reference, test], comparison.verdict, options)?;
    // Without a picture to go by, a layer that only one file has is a difference.
    if comparison.sizes == [None; 2] && comparison.parts.iter().any(|part| part.verdict == Verdict::Equivalent) {
        comparison.verdict = Verdict::PartsDiffer;
    }
    // The bytes differ, perhaps in what is never read: delays, gamma, spare samples or a JPEG file's further pictures.
    if comparison.verdict == Verdict::Identical && comparison.parts.is_empty() {
        let name = "data that is not compared".into();
        comparison.parts.push(PartDifference { name, verdict: Verdict::Equivalent });
    }
    comparison.verdict = comparison.verdict.with(&comparison.parts);
    Ok((comparison, map))
}

/// Whether a file failed to load only because none of its layers is the picture.
fn has_only_layers(path: &Path, error: &Error) -> bool {
    error.kind() == ErrorKind::Unsupported && further_parts::channels(path).is_ok_and(|channels| !channels.is_empty())
}

fn compare_pictures(reference: &Image, test: &Image, options: &Options) -> (Comparison, Option<Picture>) {
    let sizes = [Some(reference.size().into()), Some(test.size().into())];
    let hdr = reference.is_float() || test.is_float();
    let wanted = metrics::Options { map: options.diff.is_some(), ..options.metrics };
    let Some(found) = metrics::measure(reference, test, wanted) else {
        return (Comparison { hdr, ..Comparison::unscored(Verdict::SizesDiffer, sizes) }, None);
    };
    let verdict = Verdict::of_images(reference, test, &found.scores, options);
    let map = found.map.map(|map| Picture::false_color(reference.size(), &map));
    (Comparison { verdict, sizes, hdr, scores: found.scores, parts: Vec::new() }, map)
}

fn save_map(path: &Path, map: &Picture) -> Result<()> {
    image_file::save(path, map, Encoding { tone: Tone::CLIP, sixteen_bit: false })
}

/// The paths of the images below a folder, relative to it. Hidden files and folders are left out.
fn image_names(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let entries = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
    let mut names = BTreeSet::new();
    for entry in entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = match &entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.path(),
            // A dangling link is a file like any other, and fails when it is read.
            Err(error) => error.path().filter(|path| !path.is_dir()).ok_or_else(|| Error::io(folder, error))?,
        };
        if image_file::is_image(path) {
            names.extend(path.strip_prefix(folder).map(Path::to_owned));
        }
    }
    Ok(names)
}

/// Maps among the images could replace one of them, and would be compared on the next run.
fn prepare_map_folder(maps: &Path, compared: [&Path; 2]) -> Result<()> {
    let absolute = std::path::absolute(maps).map_err(|error| Error::io(maps, error))?;
    let nearest_existing = absolute.ancestors().find_map(|folder| folder.canonicalize().ok()).unwrap_or_default();
    if compared.iter().any(|folder| folder.canonicalize().is_ok_and(|folder| nearest_existing.starts_with(folder))) {
        return Err(Error::conflict("the folder for the maps must lie outside the two that are compared").in_file(maps));
    }
    create_folder(maps)
}

fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, format!("cannot be made a folder: {error}")))
}
