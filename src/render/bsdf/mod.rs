//! How surfaces scatter light, on lanes. Each BSDF is a file, whose parts [`bxdf`] describes, and a line in the list
//! below.

mod absorber;
mod albedo;
mod bxdf;
mod conductor;
mod dielectric;
mod diffuse;
mod dispatch;
mod fresnel;
mod ggx;
mod pbr;
#[cfg(test)]
mod tests;

pub(super) use bxdf::{BsdfContext, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
pub(super) use dielectric::{CLEAR_ROUGHNESS, transmitted_share};

// A material gets the first that `shades` it, or else the last.
dispatch::bsdfs! {
    absorber::Absorber,
    conductor::Conductor,
    dielectric::Dielectric,
    pbr::Layered,
    diffuse::Diffuse,
}
