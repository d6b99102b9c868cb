//! The dipole model of subsurface scattering (Jensen et al. 2001), which gives a medium the colour of a surface.

/// The share of diffuse light within a dielectric that its surface sends back, by Egan and Hilgeman's fit. It passes 1
/// at an index near 4.
pub fn diffuse_fresnel(ior: f64) -> f64 {
    -1.440 / (ior * ior) + 0.710 / ior + 0.668 + 0.0636 * ior
}

/// What a thick slab reflects in all, from its reduced albedo and the share that its surface sends back.
pub fn slab_reflectance(albedo: f64, returned: f64) -> f64 {
    let boundary = (1.0 + returned) / (1.0 - returned).max(0.01);
    let decay = (3.0 * (1.0 - albedo)).sqrt();
    0.5 * albedo * (1.0 + libm::exp(-4.0 / 3.0 * boundary * decay)) * libm::exp(-decay)
}
