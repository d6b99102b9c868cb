//! Open Image Denoise 2, through its C interface. It is loaded at run time, so building needs no C library.

use crate::picture::Picture;
use crate::picture::denoise::Guides;
use crate::{Error, ErrorKind, Result};
use glam::{Vec3, Vec4};
use libloading::Library;
use std::env;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// Names the library's file, or a folder that it is installed in.
const VARIABLE: &str = "RAYWRIGHT_OIDN";
const FILE: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};

const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;
const ERROR_NONE: c_int = 0;
const ERROR_CANCELLED: c_int = 6;

type Handle = *mut c_void;
type Name = *const c_char;
type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

macro_rules! functions {
    ($($field:ident = $symbol:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        struct Functions {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Functions {
            fn of(library: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of `oidn.h` in version 2, and the library is never unloaded.
                unsafe { Ok(Self { $($field: *library.get(stringify!($symbol))?,)* }) }
            }
        }
    };
}

functions! {
    new_device = oidnNewDevice(c_int) -> Handle;
    set_device_int = oidnSetDeviceInt(Handle, Name, c_int);
    set_device_bool = oidnSetDeviceBool(Handle, Name, bool);
    commit_device = oidnCommitDevice(Handle);
    device_error = oidnGetDeviceError(Handle, *mut *const c_char) -> c_int;
    release_device = oidnReleaseDevice(Handle);
    new_filter = oidnNewFilter(Handle, Name) -> Handle;
    set_image = oidnSetSharedFilterImage(Handle, Name, *const c_void, c_int, usize, usize, usize, usize, usize);
    set_filter_bool = oidnSetFilterBool(Handle, Name, bool);
    set_monitor = oidnSetFilterProgressMonitorFunction(Handle, extern "C" fn(&IsCancelled, f64) -> bool, &IsCancelled);
    commit_filter = oidnCommitFilter(Handle);
    execute_filter = oidnExecuteFilter(Handle);
    release_filter = oidnReleaseFilter(Handle);
}

/// Pixels of three floats, which a filter reads or writes where they lie.
struct OidnImage {
    name: &'static CStr,
    values: *const c_void,
    /// The bytes from one pixel to the next.
    stride: usize,
}

/// The library, and a device of it.
pub(super) struct Oidn {
    call: Functions,
    device: Handle,
}

impl Oidn {
    /// Loads the library from where `RAYWRIGHT_OIDN` says, or else from the system's folders or the active conda
    /// environment. The error says how to get it.
    pub fn load() -> Result<Self> {
        // Its threads outlive its devices, so their code must stay.
        let library = Box::leak(Box::new(find_library()?));
        let call = Functions::of(library).map_err(|error| unavailable(&error))?;
        // SAFETY: every call accepts a null device, which `outcome` then reports.
        let device = unsafe {
            let device = (call.new_device)(DEVICE_TYPE_CPU);
            (call.set_device_int)(device, c"numThreads".as_ptr(), rayon::current_num_threads() as c_int);
            (call.set_device_bool)(device, c"setAffinity".as_ptr(), false);
            (call.commit_device)(device);
            device
        };
        let denoiser = Self { call, device };
        let _never_cancelled = denoiser.outcome()?;
        Ok(denoiser)
    }

    /// Denoises a picture's colours, guided by its albedo and normal layers. If `is_cancelled` says so on the way,
    /// it breaks and leaves the picture as it was.
    pub fn filter(&self, picture: &mut Picture, is_cancelled: IsCancelled) -> Result<ControlFlow<()>> {
        let guides = Guides::of(picture)?;
        let width = picture.size.x as usize;
        let height = picture.size.y as usize;
        let albedo: Vec<Vec3> = (0..width * height).map(|pixel| guides.albedo(pixel)).collect();
        let normal: Vec<Vec3> = (0..width * height).map(|pixel| guides.normal(pixel)).collect();
        let mut clean = vec![Vec3::ZERO; width * height];
        let images = [
            OidnImage { name: c"color", values: picture.pixels.as_ptr().cast(), stride: size_of::<Vec4>() },
            OidnImage { name: c"albedo", values: albedo.as_ptr().cast(), stride: size_of::<Vec3>() },
            OidnImage { name: c"normal", values: normal.as_ptr().cast(), stride: size_of::<Vec3>() },
            OidnImage { name: c"output", values: clean.as_mut_ptr().cast(), stride: size_of::<Vec3>() },
        ];
        let call = &self.call;
        // SAFETY: each image has `width * height` pixels of its stride, and only `clean` is written to. They and
        // `is_cancelled` outlive the filter.
        unsafe {
            let filter = (call.new_filter)(self.device, c"RT".as_ptr());
            for OidnImage { name, values, stride } in images {
                (call.set_image)(
                    filter,
                    name.as_ptr(),
                    values,
                    FORMAT_FLOAT3,
                    width,
                    height,
                    0,
                    stride,
                    stride * width,
                );
            }
            (call.set_filter_bool)(filter, c"hdr".as_ptr(), true);
            (call.set_monitor)(filter, goes_on, &is_cancelled);
            (call.commit_filter)(filter);
            (call.execute_filter)(filter);
            (call.release_filter)(filter);
        }
        let outcome = self.outcome()?;
        if outcome.is_continue() {
            for (pixel, color) in picture.pixels.iter_mut().zip(clean) {
                // Colour is premultiplied, so none may leak into pixels that nothing covers.
                if pixel.w > 0.0 {
                    *pixel = color.extend(pixel.w);
                }
            }
        }
        Ok(outcome)
    }

    /// How the calls since the last time have gone.
    fn outcome(&self) -> Result<ControlFlow<()>> {
        let mut message = c"".as_ptr();
        // SAFETY: a null device is allowed.
        match unsafe { (self.call.device_error)(self.device, &raw mut message) } {
            ERROR_NONE => Ok(ControlFlow::Continue(())),
            ERROR_CANCELLED => Ok(ControlFlow::Break(())),
            _ => {
                // SAFETY: an error has a message, which lasts until the next call.
                let message = unsafe { CStr::from_ptr(message) };
                Err(Error::of_kind(
                    ErrorKind::Unavailable,
                    format!("Open Image Denoise failed: {}", message.to_string_lossy()),
                ))
            }
        }
    }
}

impl Drop for Oidn {
    fn drop(&mut self) {
        // SAFETY: this is the last use of the device, and a null one is allowed.
        unsafe { (self.call.release_device)(self.device) }
    }
}

extern "C" fn goes_on(is_cancelled: &IsCancelled, _fraction: f64) -> bool {
    !is_cancelled()
}

/// Where the user has said that the library is.
pub(super) fn named_path() -> Option<PathBuf> {
    variable(VARIABLE)
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn find_library() -> Result<Library> {
    // SAFETY: loading runs the library's start-up code, which whoever asks for denoising trusts.
    let load = |path: &Path| unsafe { Library::new(path) };
    let within = |folder: PathBuf| {
        let mut places = ["lib", "bin", "Library/bin"].into_iter().map(|below| folder.join(below).join(FILE));
        places.find(|place| place.exists()).unwrap_or(folder.join(FILE))
    };
    let found = match named_path() {
        Some(folder) if folder.is_dir() => load(&within(folder)),
        Some(file) => load(&Path::new(".").join(file)),
        None => load(Path::new(FILE))
            .or_else(|error| variable("CONDA_PREFIX").and_then(|prefix| load(&within(prefix)).ok()).ok_or(error)),
    };
    found.map_err(|error| unavailable(&error))
}

fn unavailable(error: &dyn std::error::Error) -> Error {
    let cause = error.source().unwrap_or(error);
    let message = format!("the Open Image Denoise 2 library could not be loaded ({cause})");
    Error::of_kind(ErrorKind::Unavailable, message).with_excerpt(format!(
        "Get it with `conda install -c conda-forge openimagedenoise`, or from https://www.openimagedenoise.org.\n\
         Unless it is in the system's folders or the active conda environment, set {VARIABLE} to its folder.\n\
         `--denoiser builtin` needs nothing installed."
    ))
}
