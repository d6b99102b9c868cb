//! What a bench has found: as JSON, as a table and as a chart.

use crate::accel::{Statistics, Structure};
use crate::formats::chart::{Bar, Chart, Panel};
use serde::Serialize;
use std::fmt;

/// The figures of one structure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    /// The kind of structure.
    pub accel: Structure,
    /// The wall time of a build.
    pub build_seconds: f64,
    /// The memory that it holds, its triangles included.
    pub bytes: usize,
    /// Its size and expected cost.
    #[serde(flatten)]
    pub statistics: Statistics,
    /// How many rays each timing had.
    pub rays: PerKind<usize>,
    /// Nodes, cells and instances visited.
    pub steps_per_ray: PerKind<f64>,
    /// Triangles tested.
    pub tests_per_ray: PerKind<f64>,
    /// On all threads together.
    pub rays_per_second: PerKind<f64>,
    /// How much the times varied.
    pub spread: Spread,
    /// Whether every hit had the same bytes as the default structure's.
    pub agrees: bool,
    /// The time to build it and trace the rays of [`Workload::Draft`].
    pub draft_seconds: f64,
    /// The time to build it and trace the rays of [`Workload::Long`].
    pub long_seconds: f64,
    /// The workloads for which no other structure of its report takes less.
    pub best_for: Vec<Workload>,
}

/// A figure for each kind of ray.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PerKind<T> {
    /// Through the pixels, in blocks.
    pub camera: T,
    /// First and second diffuse bounces, in no order.
    pub bounce: T,
    /// Between random pairs of the points that those start from, asking for any hit.
    pub shadow: T,
}

impl<T> From<[T; 3]> for PerKind<T> {
    fn from([camera, bounce, shadow]: [T; 3]) -> Self {
        Self { camera, bounce, shadow }
    }
}

/// Half the range of repeated timings, as a share of their median. `None` for what was timed only once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// Of the build.
    pub build: Option<f64>,
    /// Of the traces.
    pub rays_per_second: PerKind<Option<f64>>,
}

/// A render at the scene's size, in which each sample takes a camera ray, two bounce rays and two shadow rays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Workload {
    /// One sample per pixel.
    Draft,
    /// 1,024 samples per pixel.
    Long,
}

impl Workload {
    pub(super) const ALL: [Self; 2] = [Self::Draft, Self::Long];

    fn samples(self) -> u32 {
        if self == Self::Draft { 1 } else { 1024 }
    }

    pub(super) fn tracing_seconds(self, pixels: f64, rates: &PerKind<f64>) -> f64 {
        pixels * f64::from(self.samples()) * (1.0 / rates.camera + 2.0 / rates.bounce + 2.0 / rates.shadow)
    }
}

impl Entry {
    fn seconds(&self, workload: Workload) -> f64 {
        if workload == Workload::Draft { self.draft_seconds } else { self.long_seconds }
    }

    /// Millions of camera, bounce and shadow rays per second.
    fn rates(&self) -> [Bar; 3] {
        let rates = self.rays_per_second;
        let spreads = self.spread.rays_per_second;
        let bar = |rate: f64, spread| Bar { value: rate / 1e6, spread };
        [bar(rates.camera, spreads.camera), bar(rates.bounce, spreads.bounce), bar(rates.shadow, spreads.shadow)]
    }

    fn build_milliseconds(&self) -> Bar {
        Bar { value: self.build_seconds * 1e3, spread: self.spread.build }
    }

    fn megabytes(&self) -> Bar {
        Bar::from(self.bytes as f64 / 1e6)
    }

    /// Its cells under [`HEADINGS`].
    fn row(&self) -> Vec<String> {
        let Statistics { nodes, depth, sah_cost, .. } = self.statistics;
        let mut row = vec![self.accel.to_string(), self.build_milliseconds().to_string(), self.megabytes().to_string()];
        row.extend([nodes.to_string(), depth.to_string()]);
        row.extend([sah_cost, self.steps_per_ray.bounce, self.tests_per_ray.bounce].map(|x| Bar::from(x).to_string()));
        row.extend(self.rates().map(|rate| rate.to_string()));
        row.push(if self.agrees { "same" } else { "DIFFER" }.to_owned());
        row
    }
}

const HEADINGS: [&str; 12] =
    ["accel", "build ms", "MB", "nodes", "depth", "SAH", "steps", "tests", "camera", "bounce", "shadow", "hits"];

/// The entries of several structures. As JSON it is a list of them, and displayed it is a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report(Vec<Entry>);

impl Report {
    /// Marks the best entry for each workload, of those that agree.
    pub fn new(mut entries: Vec<Entry>) -> Self {
        for workload in Workload::ALL {
            let right = entries.iter_mut().filter(|entry| entry.agrees);
            if let Some(best) = right.min_by(|a, b| a.seconds(workload).total_cmp(&b.seconds(workload))) {
                best.best_for.push(workload);
            }
        }
        Self(entries)
    }

    /// In the order given.
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// Bars for the rates, the build time and the memory.
    pub fn chart(&self, title: &str) -> Chart {
        let panel = |title: &str, bar: &dyn Fn(&Entry) -> Bar| Panel {
            title: title.to_owned(),
            bars: self.0.iter().map(bar).collect(),
        };
        let panels = vec![
            panel("camera, Mrays/s", &|entry| entry.rates()[0]),
            panel("bounce, Mrays/s", &|entry| entry.rates()[1]),
            panel("shadow, Mrays/s", &|entry| entry.rates()[2]),
            panel("build, ms", &Entry::build_milliseconds),
            panel("memory, MB", &Entry::megabytes),
        ];
        Chart { title: title.to_owned(), rows: self.0.iter().map(|entry| entry.accel.to_string()).collect(), panels }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows: Vec<_> =
            [HEADINGS.map(str::to_owned).into()].into_iter().chain(self.0.iter().map(Entry::row)).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for row in &rows {
            write!(f, "{:<1$}", row[0], width(0))?;
            for (column, cell) in row.iter().enumerate().skip(1) {
                write!(f, "  {cell:>0$}", width(column))?;
            }
            writeln!(f)?;
        }
        writeln!(f, "\nSteps and tests are per bounce ray. Rates are in millions of rays per second.")?;
        for entry in &self.0 {
            if let Some(share) = entry.statistics.oblique_share {
                writeln!(f, "{:.0}% of the planes of {} are oblique.", share * 100.0, entry.accel)?;
            }
        }
        write!(f, "Best by build plus trace time:")?;
        for (workload, name) in Workload::ALL.into_iter().zip(["a draft", "a long render"]) {
            for entry in self.0.iter().filter(|entry| entry.best_for.contains(&workload)) {
                let samples = workload.samples();
                let seconds = Bar::from(entry.seconds(workload));
                write!(f, "\n  {} for {name} ({samples} spp), in {seconds} s", entry.accel)?;
            }
        }
        Ok(())
    }
}
