//! The files that lie beside the pictures of many views: their cameras, and the names of their ids.

use super::frames::Frames;
use super::id_names::IdNames;
use super::plan::Plan;
use super::run_options::RunOptions;
use super::starter::relative_path;
use super::views::Views;
use crate::formats::camera_files::{NerfCameras, OpenCvCameras, PosedPicture};
use crate::formats::image_file::Format;
use crate::formats::{FileSet, check_distinct, check_no_link, check_not_input, check_writable};
use crate::scene::Survey;
use crate::{Error, Result, limits};
use bstr::ByteSlice;
use glam::UVec2;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

/// How the second line of each file starts. Other programs write files of these names too.
const MARK: &str = r#""generator": "raywright""#;

#[derive(Serialize)]
struct Marked<T> {
    generator: &'static str,
    #[serde(flatten)]
    contents: T,
}

/// The pictures that an earlier `cameras.json` is of.
#[derive(Deserialize)]
struct Listed {
    cameras: Vec<ListedView>,
}

#[derive(Deserialize)]
struct ListedView {
    files: Vec<String>,
}

pub(super) struct DataSetFiles {
    nerf: PathBuf,
    opencv: PathBuf,
    /// If the pictures have layers.
    ids: Option<PathBuf>,
}

impl DataSetFiles {
    /// They go in the folder of the pictures that NeRF is given.
    pub fn beside(frames: &Frames, plan: &Plan) -> Self {
        let picture = pictures_of(frames, 0).swap_remove(0);
        Self {
            nerf: picture.with_file_name("transforms.json"),
            opencv: picture.with_file_name("cameras.json"),
            ids: plan.finish.layers.then(|| picture.with_file_name("ids.json")),
        }
    }

    /// Refuses to replace an input, a link, or another program's file.
    pub fn check(&self, options: &RunOptions) -> Result<()> {
        let paths = || [&self.nerf, &self.opencv].into_iter().chain(&self.ids);
        for path in paths() {
            check_no_link(path, path.parent().unwrap_or(path))?;
            check_not_input(path, &options.inputs)?;
            check_writable(path)?;
            if path.exists() && !is_marked(path) {
                let message = "was not written by raywright, so it will not be overwritten; name another folder";
                return Err(Error::conflict(message).in_file(path));
            }
        }
        check_distinct(paths().chain(&options.checkpoint))
    }

    /// Writes all the files together. It returns a warning if there are too many objects to name.
    pub fn write(
        &self,
        views: &Views,
        frames: &Frames,
        plan: &Plan,
        size: UVec2,
        survey: &Survey,
    ) -> Result<Option<Error>> {
        let pictures = self.posed_pictures(views, frames, plan, size)?;
        self.check_replaces_all(&pictures)?;
        let files = FileSet::default();
        add_json(&files, &self.nerf, NerfCameras::of(&pictures))?;
        add_json(&files, &self.opencv, OpenCvCameras::of(&pictures))?;
        let mut warning = None;
        if let Some(path) = &self.ids {
            let names = IdNames::of(survey);
            warning = limits::NAMED_OBJECTS.check(names.object_count).err();
            add_json(&files, path, names)?;
        }
        files.commit()?;
        Ok(warning)
    }

    /// Refuses to take away the only record of the cameras of pictures that stay.
    fn check_replaces_all(&self, pictures: &[PosedPicture]) -> Result<()> {
        let earlier = std::fs::read(&self.opencv).ok().and_then(|text| serde_json::from_slice::<Listed>(&text).ok());
        let written: HashSet<&String> = pictures.iter().flat_map(|picture| &picture.files).collect();
        for ListedView { files } in earlier.map_or_default(|earlier| earlier.cameras) {
            if !files.iter().any(|file| written.contains(file))
                && let Some(file) = files.iter().find(|file| self.opencv.with_file_name("").join(file).exists())
            {
                let message =
                    format!("has the camera of {file:?}, which would be lost; name another folder, or delete it");
                return Err(Error::conflict(message).in_file(&self.opencv));
            }
        }
        Ok(())
    }

    fn posed_pictures(&self, views: &Views, frames: &Frames, plan: &Plan, size: UVec2) -> Result<Vec<PosedPicture>> {
        let window = plan.window(size);
        let mut pictures = Vec::new();
        for (frame, camera) in (0..).zip(views.cameras()) {
            let mut calibration = camera.calibration(size);
            if let Some(intrinsics) = &mut calibration.intrinsics {
                intrinsics.z_axis -= window.corner().as_dvec2().extend(0.0);
            }
            let files =
                pictures_of(frames, frame).iter().map(|file| relative_path(&self.nerf, file)).collect::<Result<_>>()?;
            pictures.push(PosedPicture { files, size: window.size(), projection: camera.projection, calibration });
        }
        Ok(pictures)
    }
}

/// Makes the folders of a data set's pictures.
pub(super) fn create_folders(outputs: &[PathBuf]) -> Result<()> {
    for folder in outputs.iter().filter_map(|output| output.parent()) {
        std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
    }
    Ok(())
}

/// A frame's files. EXR comes last, since few readers of NeRF's format take it.
fn pictures_of(frames: &Frames, frame: u32) -> Vec<PathBuf> {
    let mut files = frames.files(frame);
    files.sort_by_key(|file| Format::of(file) == Ok(Format::Exr));
    files
}

fn add_json(files: &FileSet, path: &Path, contents: impl Serialize) -> Result<()> {
    let marked = Marked { generator: "raywright", contents };
    files.add(path, |file| Ok(serde_json::to_writer_pretty(file, &marked)?))
}

fn is_marked(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(2 * MARK.len() as u64).read_to_end(&mut start));
    read.is_ok() && start.contains_str(MARK)
}
