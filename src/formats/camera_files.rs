//! The cameras of a data set as JSON: in NeRF's `transforms.json`, and as OpenCV's matrices.

use crate::scene::{Calibration, Projection};
use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4, UVec2};
use serde::Serialize;

/// One picture of a data set.
pub struct PosedPicture {
    /// Relative to the JSON. NeRF is given the first.
    pub files: Vec<String>,
    pub size: UVec2,
    pub projection: Projection,
    pub calibration: Calibration,
}

/// The contents of `transforms.json`, with the keys of Instant NGP and Nerfstudio.
#[derive(Serialize)]
pub struct NerfCameras<'a> {
    /// If all frames have the same, for readers that look nowhere else.
    #[serde(flatten)]
    lens: Option<NerfLens>,
    frames: Vec<NerfFrame<'a>>,
}

#[derive(Serialize)]
struct NerfFrame<'a> {
    file_path: &'a str,
    /// From the camera, which looks along -Z with +Y up, to the world.
    transform_matrix: [[f64; 4]; 4],
    #[serde(flatten)]
    lens: Option<NerfLens>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
struct NerfLens {
    camera_angle_x: f64,
    camera_angle_y: f64,
    fl_x: f64,
    fl_y: f64,
    cx: f64,
    cy: f64,
    w: u32,
    h: u32,
}

impl<'a> NerfCameras<'a> {
    pub fn of(pictures: &'a [PosedPicture]) -> Self {
        let frames: Vec<_> = pictures.iter().map(NerfFrame::of).collect();
        let first = frames.first().and_then(|frame| frame.lens);
        Self { lens: first.filter(|_| frames.iter().all(|frame| frame.lens == first)), frames }
    }
}

impl<'a> NerfFrame<'a> {
    fn of(picture: &'a PosedPicture) -> Self {
        let from_opengl = DAffine3::from_scale(DVec3::new(1.0, -1.0, -1.0));
        let transform_matrix = rows_of_4((picture.calibration.camera_to_world * from_opengl).into());
        Self { file_path: &picture.files[0], transform_matrix, lens: NerfLens::of(picture) }
    }
}

impl NerfLens {
    /// `None` for a camera without perspective, which NeRF has no keys for.
    fn of(picture: &PosedPicture) -> Option<Self> {
        let Projection::Perspective { .. } = picture.projection else { return None };
        let intrinsics = picture.calibration.intrinsics?;
        let [fl_x, fl_y] = [intrinsics.x_axis.x, intrinsics.y_axis.y];
        let angle = |pixels: u32, focal: f64| 2.0 * libm::atan(f64::from(pixels) / (2.0 * focal));
        Some(Self {
            camera_angle_x: angle(picture.size.x, fl_x),
            camera_angle_y: angle(picture.size.y, fl_y),
            fl_x,
            fl_y,
            // Here the top left pixel has its corner at (0, 0), and not its centre.
            cx: intrinsics.z_axis.x + 0.5,
            cy: intrinsics.z_axis.y + 0.5,
            w: picture.size.x,
            h: picture.size.y,
        })
    }
}

/// The contents of `cameras.json`.
#[derive(Serialize)]
pub struct OpenCvCameras<'a> {
    cameras: Vec<OpenCvCamera<'a>>,
}

#[derive(Serialize)]
struct OpenCvCamera<'a> {
    files: &'a [String],
    width: u32,
    height: u32,
    projection: &'static str,
    #[serde(rename = "K")]
    intrinsics: Option<[[f64; 3]; 3]>,
    /// This and `t` go from the world to the camera.
    #[serde(rename = "R")]
    rotation: [[f64; 3]; 3],
    t: [f64; 3],
    /// From the world to homogeneous pixels.
    #[serde(rename = "P")]
    matrix: Option<[[f64; 4]; 3]>,
}

impl<'a> OpenCvCameras<'a> {
    pub fn of(pictures: &'a [PosedPicture]) -> Self {
        Self { cameras: pictures.iter().map(OpenCvCamera::of).collect() }
    }
}

impl<'a> OpenCvCamera<'a> {
    fn of(picture: &'a PosedPicture) -> Self {
        let Calibration { camera_to_world, intrinsics } = picture.calibration;
        let world_to_camera = camera_to_world.inverse();
        // Parallel rays are divided by 1, and not by their depth.
        let without_depth = DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::ZERO, DVec4::Z);
        let (projection, flatten) = match picture.projection {
            Projection::Perspective { .. } => ("perspective", DMat4::IDENTITY),
            Projection::Orthographic { .. } => ("orthographic", without_depth),
            Projection::Panoramic => ("panoramic", DMat4::IDENTITY),
        };
        let matrix = intrinsics.map(|intrinsics| {
            let [u, v, w, _] = rows_of_4(DMat4::from_mat3(intrinsics) * flatten * DMat4::from(world_to_camera));
            [u, v, w]
        });
        Self {
            files: &picture.files,
            width: picture.size.x,
            height: picture.size.y,
            projection,
            intrinsics: intrinsics.map(rows_of_3),
            rotation: rows_of_3(world_to_camera.matrix3),
            t: world_to_camera.translation.into(),
            matrix,
        }
    }
}

fn rows_of_3(matrix: DMat3) -> [[f64; 3]; 3] {
    matrix.transpose().to_cols_array_2d()
}

fn rows_of_4(matrix: DMat4) -> [[f64; 4]; 4] {
    matrix.transpose().to_cols_array_2d()
}
