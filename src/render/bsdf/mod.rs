//! How surfaces scatter light, on lanes. Each BSDF is a file, whose parts [`bxdf`] describes, and a line in the list
//! below.

mod absorber;
mod albedo;
mod beckmann;
mod boundary;
mod buried_metal;
mod bxdf;
mod coated_conductor;
mod coated_diffuse;
mod coating_table;
mod conductor;
mod dielectric;
mod diffuse;
mod dispatch;
mod fibre_lobes;
mod finish;
mod fresnel;
mod full_pbr;
mod glossy;
mod hair;
mod layered_glass;
mod metal;
mod microfacets;
mod overlay;
mod pbr;
mod sheen;
mod subsurface;
mod subsurface_exit;
mod table;
#[cfg(test)]
mod tests;
mod thin_film;
mod translucent;
mod varnish;

pub(super) use bxdf::{BsdfContext, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
pub(super) use dielectric::{CLEAR_ROUGHNESS, transmitted_share};

// A material gets the first that `shades` it, or else the last.
dispatch::bsdfs! {
    absorber::Absorber,
    conductor::Conductor,
    coated_diffuse::CoatedDiffuse,
    coated_conductor::CoatedConductor,
    dielectric::Dielectric,
    hair::Hair,
    subsurface::Subsurface,
    subsurface_exit::SubsurfaceExit,
    translucent::Translucent,
    full_pbr::FullPbr,
    pbr::Layered,
    diffuse::Diffuse,
}
