//! Where photons are sent: a distribution over the numbers from 0 to 1, in spans that are halved where much matters.

/// The spans at first. One that gets more than its share of the photons is cut up.
const SPANS: usize = 256;
/// A span's parts start from its worth, as if each had seen this many photons.
const PRIOR_PHOTONS: f64 = 0.25;
/// A span gets this much of each neighbour's chance, since a caustic may reach into it unseen.
const NEIGHBOUR_SHARE: f64 = 0.125;
/// Numbers have no digits left to tell finer spans apart.
const NARROWEST_SPAN: f64 = 1e-12;

/// The shares of the photons that go by worth, wherever any light has been found, and anywhere.
#[derive(Clone, Copy)]
pub struct Boldness([f64; 3]);

impl Boldness {
    pub const EXPLORING: Self = Self([0.34, 0.33, 0.33]);
    pub const RENDERING: Self = Self([0.8, 0.12, 0.08]);
}

/// What has been learned of each span.
#[derive(Clone)]
pub struct AimTrainer {
    spans: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    start: f64,
    width: f64,
    photons: f64,
    /// The sum of its photons' squared worth, per unit of width.
    squares: f64,
}

impl Span {
    fn mean_square(&self) -> f64 {
        if self.squares > 0.0 { self.squares / self.photons } else { 0.0 }
    }
}

pub struct Aim {
    spans: Vec<Span>,
    /// The running sums of the spans' chances, from 0 to 1.
    edges: Vec<f64>,
}

/// The number that a uniform one has become.
pub struct Aimed {
    pub u: f64,
    pub inverse_density: f64,
    pub span: u32,
}

impl Aim {
    pub fn warp(&self, u: f64) -> Aimed {
        let index = self.edges.partition_point(|&edge| edge <= u).min(self.spans.len()) - 1;
        let inverse_density = self.spans[index].width / self.pmf(index);
        let u = self.spans[index].start + (u - self.edges[index]) * inverse_density;
        Aimed { u, inverse_density, span: index as u32 }
    }

    fn pmf(&self, span: usize) -> f64 {
        self.edges[span + 1] - self.edges[span]
    }
}

impl Default for AimTrainer {
    fn default() -> Self {
        let width = 1.0 / SPANS as f64;
        let span = |index| Span { start: index as f64 * width, width, photons: 0.0, squares: 0.0 };
        Self { spans: (0..SPANS).map(span).collect() }
    }
}

impl AimTrainer {
    pub fn aim(&self, Boldness(shares): Boldness) -> Aim {
        let mut pmfs = vec![0.0; self.spans.len()];
        for (share, exponent) in shares.into_iter().zip([0.5, 0.125, 0.0]) {
            let weight = |span: &Span| span.width * libm::pow(span.mean_square(), exponent);
            let weights: Vec<f64> = self.spans.iter().map(weight).collect();
            let total: f64 = weights.iter().sum();
            if total.is_normal() {
                pmfs.iter_mut().zip(weights).for_each(|(pmf, weight)| *pmf += share * weight / total);
            }
        }
        let mut edges = vec![0.0];
        for (index, pmf) in pmfs.iter().enumerate() {
            let neighbours = pmfs[index.max(1) - 1] + pmfs[(index + 1).min(pmfs.len() - 1)];
            edges.push(edges[index] + pmf + NEIGHBOUR_SHARE * neighbours);
        }
        let total = edges[pmfs.len()];
        Aim { spans: self.spans.clone(), edges: edges.into_iter().map(|edge| edge / total).collect() }
    }

    /// Learns from `count` photons that were sent by an aim, given the span and the worth of each that has landed.
    pub fn train(&mut self, aim: &Aim, count: u32, landed: impl Iterator<Item = (u32, f32)>) {
        let photons = |span: usize| aim.pmf(span) * f64::from(count);
        for (index, worth) in landed {
            let span = &mut self.spans[index as usize];
            span.squares += (f64::from(worth) * photons(index as usize) / span.width).powi(2);
        }
        for (index, span) in self.spans.iter_mut().enumerate() {
            span.photons += photons(index);
        }
        self.cut_up();
    }

    fn cut_up(&mut self) {
        let aim = self.aim(Boldness::RENDERING);
        self.spans.clear();
        for (index, &span) in aim.spans.iter().enumerate() {
            let parts = 1 << ((aim.pmf(index) * SPANS as f64) as u32).max(1).ilog2();
            let width = span.width / f64::from(parts);
            if parts == 1 || width < NARROWEST_SPAN {
                self.spans.push(span);
                continue;
            }
            let part = Span { width, photons: PRIOR_PHOTONS, squares: PRIOR_PHOTONS * span.mean_square(), ..span };
            self.spans.extend((0..parts).map(|index| Span { start: span.start + f64::from(index) * width, ..part }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean and the relative variance of a photon's estimate of an integral, and the photons' worths.
    fn estimate(aim: &Aim, count: u32, f: impl Fn(f64) -> f64) -> (f64, f64, Vec<(u32, f32)>) {
        let aimed = (0..count).map(|number| aim.warp((f64::from(number) + 0.618) / f64::from(count)));
        let values: Vec<_> = aimed.map(|aimed| (aimed.span, f(aimed.u) * aimed.inverse_density)).collect();
        let mean = values.iter().map(|(_, value)| value).sum::<f64>() / f64::from(count);
        let square = values.iter().map(|(_, value)| value * value).sum::<f64>() / f64::from(count);
        let worths = values.iter().map(|&(span, value)| (span, (value / f64::from(count)) as f32));
        (mean, square / (mean * mean) - 1.0, worths.collect())
    }

    #[test]
    fn the_aim_closes_in_on_several_narrow_peaks_and_loses_none() {
        let peaks = [0.1234, 0.5, 0.50391, 0.9];
        let near = |u: f64, width: f64| f64::from(peaks.iter().any(|peak| (u - peak).abs() < width / 2.0));
        let f = |u: f64| near(u, 1e-3) + 1e4 * near(u, 1e-5);
        let mut trainer = AimTrainer::default();
        for _ in 0..6 {
            let aim = trainer.aim(Boldness::EXPLORING);
            trainer.train(&aim, 4096, estimate(&aim, 4096, f).2.into_iter());
        }
        let (mean, variance, _) = estimate(&trainer.aim(Boldness::RENDERING), 1 << 18, f);
        assert!((mean / 0.404 - 1.0).abs() < 0.01, "{mean}");
        // An even aim has 25,000.
        assert!(variance < 100.0, "{variance}");
    }
}
