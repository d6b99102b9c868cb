//! The two images of a comparison, read as floats whatever their formats.

use crate::math::lanes::LANES;
use crate::math::parallel;
use crate::picture::Bitmap;
use glam::{UVec2, Vec4};
use image::{ColorType, DynamicImage};

/// An image to be compared.
#[derive(Clone, Debug)]
pub struct Image {
    bitmap: Bitmap,
    is_float: bool,
}

impl Image {
    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.bitmap.size()
    }

    /// Whether it holds linear light as floats, as against sRGB codes.
    pub fn is_float(&self) -> bool {
        self.is_float
    }

    /// Whether an image that is measured as equal to this one is so in alpha, and in the colour that alpha hides.
    pub(crate) fn is_stored_like(&self, other: &Self) -> bool {
        if !self.bitmap.has_alpha() && !other.bitmap.has_alpha() {
            return true;
        }
        let is_hdr = self.is_float || other.is_float;
        let pair = Pair { images: [self, other], size: self.size(), is_hdr, ignore_alpha: true, backdrop: 0.0 };
        let is_row_alike = |y| {
            let mut is_alike = true;
            pair.visit_row(y, |_, own, its| is_alike &= own == its);
            is_alike
        };
        !parallel::map(pair.size.y as usize, 1, is_row_alike).contains(&false)
    }
}

impl<T: Into<DynamicImage>> From<T> for Image {
    fn from(image: T) -> Self {
        let image = image.into();
        let is_float = matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F);
        Self { bitmap: Bitmap::unscanned(image), is_float }
    }
}

/// How the codes of an integer image are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scale {
    /// As they are stored, unless the other image holds floats.
    Common,
    /// As linear light.
    Linear,
}

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    images: [&'a Image; 2],
    pub size: UVec2,
    /// Whether either image holds floats.
    pub is_hdr: bool,
    pub ignore_alpha: bool,
    /// The grey that shows through where the images are clear.
    backdrop: f32,
}

impl<'a> Pair<'a> {
    pub const REFERENCE: usize = 0;
    pub const TEST: usize = 1;

    pub fn new(reference: &'a Image, test: &'a Image, ignore_alpha: bool) -> Option<Self> {
        let size = reference.size();
        let is_hdr = reference.is_float || test.is_float;
        (size == test.size()).then_some(Self { images: [reference, test], size, is_hdr, ignore_alpha, backdrop: 0.0 })
    }

    pub fn over(self, backdrop: f32) -> Self {
        Self { backdrop, ..self }
    }

    /// A run of pixels from one of the images, over the backdrop. Beyond its edges, the nearest pixel repeats.
    #[inline(always)]
    pub fn run(&self, which: usize, x: i64, y: i64, scale: Scale) -> [Vec4; LANES] {
        let Image { bitmap, is_float } = self.images[which];
        let inside = |at: i64, size: u32| at.max(0).min(i64::from(size) - 1) as u32;
        let indices =
            std::array::from_fn(|lane| bitmap.index(inside(x + lane as i64, self.size.x), inside(y, self.size.y)));
        let mut pixels = bitmap.texels(indices, self.is_hdr || scale == Scale::Linear);
        if !bitmap.has_alpha() || (self.ignore_alpha && !self.is_hdr) {
            return pixels;
        }
        for pixel in &mut pixels {
            // Float formats are premultiplied, and integer ones are not.
            let coverage = if *is_float { 1.0 } else { pixel.w };
            *pixel = (pixel.truncate() * coverage + self.backdrop * (1.0 - pixel.w)).extend(pixel.w);
        }
        pixels
    }

    /// Visits the reference's and the test's pixel at each place in a row.
    #[inline(always)]
    pub fn visit_row(&self, y: usize, mut visit: impl FnMut(usize, Vec4, Vec4)) {
        let width = self.size.x as usize;
        for x in (0..width).step_by(LANES) {
            let reference = self.run(Self::REFERENCE, x as i64, y as i64, Scale::Common);
            let test = self.run(Self::TEST, x as i64, y as i64, Scale::Common);
            for lane in 0..LANES.min(width - x) {
                visit(x + lane, reference[lane], test[lane]);
            }
        }
    }
}
