//! Makes the closed set of BSDFs from their list, so that choosing among them is a `match` that can be inlined.

macro_rules! bsdfs {
    ($($module:ident::$name:ident,)+) => {
        /// Hits of one kind are shaded together.
        #[derive(Clone, Copy, Debug)]
        pub(super) enum BsdfKind {
            $($name,)+
        }

        /// Sixteen surfaces of one kind, each seen from one direction.
        pub(super) enum Bsdf<S: fearless_simd::Simd> {
            $($name($module::$name<S>),)+
        }

        const _: () = {
            use bxdf::BsdfEval;
            use fearless_simd::Simd;
            use $crate::math::Vectors;
            use $crate::math::lanes::{Floats, Mask};
            use $crate::scene::Material;

            impl BsdfKind {
                pub const COUNT: usize = [$(Self::$name),+].len();
                pub const ALL: [Self; Self::COUNT] = [$(Self::$name),+];

                pub fn of(material: &Material) -> Self {
                    $(if $module::shades(material) {
                        return Self::$name;
                    })+
                    Self::ALL[Self::COUNT - 1]
                }

                #[inline(always)]
                pub fn flags(self) -> BsdfFlags {
                    match self {
                        $(Self::$name => $module::FLAGS,)+
                    }
                }
            }

            impl<S: Simd> Bsdf<S> {
                #[inline(always)]
                pub fn new(kind: BsdfKind, context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
                    match kind {
                        $(BsdfKind::$name => Self::$name($module::$name::new(context, points)),)+
                    }
                }

                #[inline(always)]
                pub fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
                    match self {
                        $(Self::$name(bxdf) => bxdf.eval(wi),)+
                    }
                }

                #[inline(always)]
                pub fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
                    match self {
                        $(Self::$name(bxdf) => bxdf.sample(u_lobe, u),)+
                    }
                }

                #[inline(always)]
                pub fn is_delta(&self) -> bool {
                    match self {
                        $(Self::$name(bxdf) => bxdf.is_delta(),)+
                    }
                }

                #[inline(always)]
                pub fn diffuse_share(&self) -> Option<Floats<S>> {
                    match self {
                        $(Self::$name(bxdf) => bxdf.diffuse_share(),)+
                    }
                }

                #[inline(always)]
                pub fn is_clear(&self, simd: S) -> Mask<S> {
                    match self {
                        $(Self::$name(bxdf) => bxdf.is_clear(simd),)+
                    }
                }
            }
        };
    };
}
pub(super) use bsdfs;
