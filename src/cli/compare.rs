//! `raywright compare`.

use super::machine::CpuFlags;
use super::outcome::Outcome;
use super::{console, json};
use raywright::jobs::comparison::{self, Comparison, Options, PartDifference, Verdict};
use raywright::picture::metrics::{self, Metric};
use raywright::{Error, Result};
use serde_json::Value;
use std::path::PathBuf;

/// Say how two images, or two folders of images, differ
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The reference: an image (PNG, EXR, JPEG, HDR and others) or a folder
    a: PathBuf,
    /// The image or folder to hold against it
    b: PathBuf,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    /// Write a false-colour map of the errors; for two folders, a folder of maps
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// The metric for --threshold and --diff. SSIM and FLIP are then computed only if named
    #[arg(long, value_name = "NAME", ignore_case = true)]
    metric: Option<Metric>,
    /// Pass images whose score is this close or closer [default: only equal images pass]
    #[arg(long, value_name = "X", requires = "metric", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Compare colour alone
    #[arg(long)]
    ignore_alpha: bool,
    /// Print no table; the exit code gives the verdict
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    cpu: CpuFlags,
}

const EXAMPLES: &str = "\
Examples:
  raywright compare old.png new.png --diff diff.png
  raywright compare old.exr new.exr --metric flip --threshold 0.05
  raywright compare before/ after/ --json

Exit codes: 0 the same, 1 different, 2 error. Different sizes or a NaN pass no threshold.";

/// Channels and frames past this many are only counted, except in JSON.
const MOST_NAMES: usize = 12;

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let Arguments { a, b, metric, threshold, ignore_alpha, .. } = arguments;
    if threshold.is_some_and(|threshold| !threshold.is_finite()) {
        return Err(Error::new("`--threshold` must be a finite number"));
    }
    arguments.cpu.threads.start()?;
    let metrics = metrics::Options { only: *metric, map: false, ignore_alpha: *ignore_alpha, isa: arguments.cpu.simd };
    let options = Options { metrics, threshold: *threshold, diff: arguments.diff.clone() };
    match (a.is_dir(), b.is_dir()) {
        (false, false) => report_pair(&comparison::compare_files(a, b, &options)?, arguments),
        (true, true) => report_folders(&comparison::compare_folders(a, b, &options)?, arguments),
        (true, false) => Err(Error::file(b, format!("is not a folder, and {} is", a.display()))),
        (false, true) => Err(Error::file(a, format!("is not a folder, and {} is", b.display()))),
    }
}

fn report_pair(comparison: &Comparison, arguments: &Arguments) -> Result<Outcome> {
    if let Some(diff) = &arguments.diff
        && comparison.verdict == Verdict::SizesDiffer
    {
        console::warning(&Error::file(diff, "was not written, since the sizes differ"));
    }
    if arguments.json {
        json::print(&to_json(comparison)?)?;
    } else if !arguments.quiet {
        for metric in Metric::ALL {
            if let Some(score) = comparison.scores.get(metric) {
                console::print(format_args!("{:<18}{}", label(metric, comparison.hdr), figure(metric, score)))?;
            }
        }
        console::print(verdict(comparison, arguments))?;
    }
    Ok(if comparison.verdict.passes() { Outcome::Done } else { Outcome::Different })
}

/// A file's name below both folders, and how its two versions differ.
type ComparedFile = (PathBuf, Result<Comparison>);

fn report_folders(files: &[ComparedFile], arguments: &Arguments) -> Result<Outcome> {
    let mut passed = 0;
    let mut has_errors = false;
    for (_, found) in files {
        match found {
            Ok(comparison) if comparison.verdict.passes() => passed += 1,
            Ok(_) => {}
            Err(error) => {
                console::error(error);
                has_errors = true;
            }
        }
    }
    let all_pass = passed == files.len();
    if arguments.json {
        json::print(&json::object(&[("same", all_pass.into()), ("files", files_to_json(files)?)]))?;
    } else if !arguments.quiet {
        print_verdicts(files, arguments)?;
        console::print(format_args!("{passed} of {} the same", files.len()))?;
    }
    if has_errors {
        return Ok(Outcome::Failed);
    }
    Ok(if all_pass { Outcome::Done } else { Outcome::Different })
}

fn print_verdicts(files: &[ComparedFile], arguments: &Arguments) -> Result<()> {
    let names: Vec<_> = files.iter().map(|(name, _)| console::printable(&name.to_string_lossy())).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    for (name, (_, found)) in names.iter().zip(files) {
        let verdict = match found {
            Ok(comparison) => verdict(comparison, arguments),
            Err(_) => "error".to_owned(),
        };
        console::print(format_args!("{name:<width$}  {verdict}"))?;
    }
    Ok(())
}

fn files_to_json(files: &[ComparedFile]) -> Result<Value> {
    let mut entries = Vec::new();
    for (name, found) in files {
        let mut entry = match found {
            Ok(comparison) => to_json(comparison)?,
            Err(error) => json::object(&[
                ("same", false.into()),
                ("verdict", "error".into()),
                ("error", error.to_string().into()),
            ]),
        };
        entry["name"] = name.to_string_lossy().into();
        entries.push(entry);
    }
    Ok(Value::Array(entries))
}

fn to_json(comparison: &Comparison) -> Result<Value> {
    let mut value = json::value_of(comparison)?;
    value["same"] = comparison.verdict.passes().into();
    Ok(value)
}

fn verdict(comparison: &Comparison, arguments: &Arguments) -> String {
    let mut phrases = Vec::from_iter(verdict_on_picture(comparison, arguments));
    let mut list = |label: &str, is_listed: fn(Verdict) -> bool| {
        let parts: Vec<_> = comparison.parts.iter().filter(|part| is_listed(part.verdict)).collect();
        if !parts.is_empty() {
            phrases.push(format!("{label}: {}", names(&parts)));
        }
    };
    list("other parts differ", |verdict| !verdict.passes());
    list("within the threshold", |verdict| verdict == Verdict::WithinThreshold);
    list("in only one file, or stored in another way", |verdict| verdict == Verdict::Equivalent);
    format!("{}: {}", if comparison.verdict.passes() { "same" } else { "different" }, phrases.join("; "))
}

fn names(parts: &[&PartDifference]) -> String {
    let shown: Vec<_> = parts.iter().take(MOST_NAMES).map(|part| console::printable(&part.name)).collect();
    match parts.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn verdict_on_picture(comparison: &Comparison, arguments: &Arguments) -> Option<String> {
    let Comparison { verdict, scores, sizes, hdr, parts } = comparison;
    let metric = arguments.metric.unwrap_or(Metric::Flip);
    let score = || format!("{} {}", label(metric, *hdr), figure(metric, scores.get(metric).unwrap_or(f64::NAN)));
    let pixels =
        |count: Option<u64>| format!("{} pixel{}", count.unwrap_or(0), if count == Some(1) { "" } else { "s" });
    Some(match verdict {
        Verdict::Identical => "identical".into(),
        Verdict::Equivalent if !parts.is_empty() => "the pictures are equal".into(),
        Verdict::Equivalent if arguments.ignore_alpha => "only alpha differs".into(),
        Verdict::Equivalent => "only colour that alpha hides differs".into(),
        Verdict::PartsDiffer => return None,
        Verdict::WithinThreshold if *sizes == [None; 2] => return None,
        Verdict::WithinThreshold => format!("{} is within the threshold", score()),
        Verdict::Different => {
            let side = if metric.higher_is_closer() { "below" } else { "above" };
            match arguments.threshold {
                Some(threshold) => format!("{} is {side} {threshold}", score()),
                None => format!("{}, {}", pixels(scores.differing_pixels), score()),
            }
        }
        Verdict::InvalidPixels => format!("NaN or infinity in {}", pixels(scores.invalid_pixels)),
        Verdict::SizesDiffer => {
            let [[a_width, a_height], [b_width, b_height]] = sizes.map(Option::unwrap_or_default);
            format!("the sizes are {a_width}x{a_height} and {b_width}x{b_height}")
        }
        Verdict::Missing => {
            let folder = if sizes[0].is_none() { &arguments.a } else { &arguments.b };
            format!("missing from {}", console::printable(&folder.to_string_lossy()))
        }
    })
}

fn label(metric: Metric, hdr: bool) -> &'static str {
    match metric {
        Metric::DifferingPixels => "differing pixels",
        Metric::MaxError => "largest error",
        Metric::Rmse => "RMSE",
        Metric::Psnr => "PSNR",
        Metric::RelativeMse => "relative MSE",
        Metric::Ssim => "SSIM",
        Metric::Flip if hdr => "HDR-FLIP",
        Metric::Flip => "FLIP",
    }
}

fn figure(metric: Metric, score: f64) -> String {
    match metric {
        Metric::DifferingPixels => score.to_string(),
        Metric::Psnr => format!("{score:.2} dB"),
        _ if score != 0.0 && score.abs() < 1e-4 => format!("{score:.3e}"),
        _ => format!("{score:.6}"),
    }
}
