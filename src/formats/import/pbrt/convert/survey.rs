//! A first look at the images that textures name.

use crate::formats::import::pbrt::description::Description;
use crate::formats::import::sources::Sources;
use crate::math::parallel;
use crate::picture::Bitmap;
use foldhash::HashMap;
use glam::{UVec2, Vec4};

/// A mean is taken over about this many texels each way.
const SURVEY_SIDE: u32 = 256;

/// What decides how pbrt reads one number from an image.
#[derive(Clone, Copy)]
pub struct ImageSurvey {
    pub is_grey: bool,
    pub has_cut_outs: bool,
    /// With integers taken as sRGB, and as linear.
    pub mean_color: Vec4,
    pub mean_data: Vec4,
}

impl ImageSurvey {
    fn of(image: &Bitmap) -> Self {
        let UVec2 { x: width, y: height } = image.size();
        let texels = || (0..height).flat_map(|y| (0..width).map(move |x| image.data(x, y)));
        Self {
            is_grey: texels().all(|texel| texel.x == texel.y && texel.y == texel.z),
            has_cut_outs: image.has_alpha() && texels().any(|texel| texel.w < 1.0),
            mean_color: mean(image, Bitmap::color),
            mean_data: mean(image, Bitmap::data),
        }
    }
}

pub fn mean(image: &Bitmap, texel: fn(&Bitmap, u32, u32) -> Vec4) -> Vec4 {
    let size = image.size();
    let step = (size / SURVEY_SIDE).max(UVec2::ONE).as_usizevec2();
    let rows = (0..size.y).step_by(step.y);
    let columns = (0..size.x).step_by(step.x);
    let count = rows.len() * columns.len();
    rows.map(|y| columns.clone().map(|x| texel(image, x, y)).sum::<Vec4>()).sum::<Vec4>() / count as f32
}

/// Looks at the images of all float textures, in parallel. They stay decoded for the loader, which reports any errors.
pub fn survey_all<'a>(scene: &'a Description, sources: &Sources) -> HashMap<&'a str, ImageSurvey> {
    let images = scene.float_textures.all.iter().filter(|texture| texture.kind == "imagemap");
    let mut names: Vec<&str> = images.filter_map(|texture| texture.parameters.text("filename")).collect();
    names.sort_unstable();
    names.dedup();
    let paths: Vec<_> = names.iter().map(|name| sources.resolve(name)).collect();
    let files = sources.files;
    let surveys = parallel::map(paths.len(), 1, |index| Some(ImageSurvey::of(&*files.image(&paths[index]).ok()?)));
    names.into_iter().zip(surveys).filter_map(|(name, survey)| Some((name, survey?))).collect()
}
