#!/usr/bin/env -S sh -c 'exec "${XDG_CACHE_HOME:-$HOME/.cache}/peers/venv/bin/python" -B "$0" "$@"'
"""Races raywright against a peer's twin of each scene in benches/features, in time to equal error.

The exit status is 1 if two pictures of the same model disagree, or a lead is under --require.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import check
import feature_files
import images
import options
import race
import runs
from export import Exporter
from images import Estimate
from render_mitsuba import VARIANTS
from runs import PRODUCT, SEEDS, Job, Run
from scene import SceneError
from twins.stage import Stage

SCENES = runs.HERE.parent / "features"
SAMPLES = 16
TRIAL_SAMPLES = 4
BLOCK_SIDE = 20


@dataclass(frozen=True)
class Feature:
    peer: str
    is_same_model: bool = False
    write_files: Callable[[Path], None] | None = None


FEATURES = {
    "layers": Feature("cycles"),
    "materials": Feature("mitsuba", is_same_model=True),
    "textures": Feature("mitsuba", is_same_model=True, write_files=feature_files.write_images),
    "fog": Feature("mitsuba", is_same_model=True),
    "cloud": Feature("mitsuba", is_same_model=True, write_files=feature_files.write_cloud),
    "subsurface": Feature("cycles"),
    "shapes": Feature("mitsuba", is_same_model=True, write_files=feature_files.write_shapes),
    "sky": Feature("mitsuba"),
    "motion": Feature("cycles"),
}


@dataclass(frozen=True)
class Side:
    """What one renderer made of a scene, with two seeds."""

    picture: Estimate
    samples: int
    render_s: float

    @staticmethod
    def of(first: Run, second: Run) -> Side:
        seconds = max(min(first.render_s, second.render_s), 1e-6)
        return Side(Estimate.of(first.image, second.image), first.samples, seconds)

    @property
    def variance(self) -> float:
        """One render's relative variance. The level is smoothed, so that a pixel's noise hardly sets its weight."""
        level = self.picture.mean
        for _ in range(2):
            level = check.neighbours(level).mean(axis=(3, 4))
        squares = race.relative_squares(self.picture.noise, level)
        return max(float(2 * squares[race.inliers(squares)].mean()), 1e-12)

    @property
    def efficiency(self) -> float:
        return 1 / (self.variance * self.render_s)


def prepare(name: str, folder: Path, binary: str) -> Path:
    """Puts a scene into a folder, with all the files that it and its twin need."""
    file = Path(shutil.copy(SCENES / f"{name}.toml", folder))
    if write_files := FEATURES[name].write_files:
        write_files(folder)
    with tempfile.TemporaryDirectory() as scratch:
        Stage.load(file).export(Exporter(binary, Path(scratch)))
    return file


def faster_variant(peer: str, job: Job) -> str:
    """Which of Mitsuba's variants wins a short trial. That depends on the scene and on the CPU."""
    trial = replace(job, samples=TRIAL_SAMPLES)
    return min(VARIANTS, key=lambda variant: runs.peer(peer, trial, 0, ["--variant", variant]).render_s)


def agreement(ours: Side, theirs: Side) -> tuple[bool, str]:
    """Whether the pictures pass the `mean` and `block` tests of check.py, and their figures."""
    blocks = check.Blocks.of(ours.picture, theirs.picture, len(SEEDS) * ours.samples, BLOCK_SIDE)
    mean_score, _ = check.mean_score(blocks, 1.0, check.MEAN_TOLERANCE)
    block_score, x, y = check.worst_block(blocks)
    worst = y // BLOCK_SIDE, x // BLOCK_SIDE
    level = blocks.reference[worst] + check.DARK
    errors, sigmas = blocks.error[worst] / level, np.sqrt(blocks.variance[worst]) / level
    channel = abs(errors).argmax()
    ratio = ours.picture.mean.mean() / theirs.picture.mean.mean()
    figures = f"mean ratio {ratio:.4f}, worst block {errors[channel]:+.1%} (noise {sigmas[channel]:.1%}) at {x}, {y}"
    return mean_score <= 1 and block_score <= 1, figures


def table(sides: dict[str, Side], lead: float) -> list[list[str]]:
    rows = [["", "samples", "render s", "variance", "efficiency"]]
    for name, side in sides.items():
        rows.append([name, str(side.samples), f"{side.render_s:.3f}", f"{side.variance:.3g}", f"{side.efficiency:.1f}"])
    return [*rows, ["lead", "", "", "", f"{lead:.2f}x"]]


def race_scene(name: str, folder: Path, args: argparse.Namespace) -> list[str]:
    """Races one scene, prints its figures, and returns what it failed."""
    feature, file = FEATURES[name], prepare(name, folder, args.raywright)
    job = Job(file, args.size or Stage.load(file).setting().size, args.samples, args.threads)
    flags = ["--variant", faster_variant("mitsuba_twin", job)] if feature.peer == "mitsuba" else []
    peer_runs, our_runs = [], []
    for seed in SEEDS:  # in turns, so that a busy spell does not fall on one renderer
        peer_runs.append(runs.peer(f"{feature.peer}_twin", job, seed, flags))
        our_runs.append(runs.product(args.raywright, job, seed))
    theirs, ours = Side.of(*peer_runs), Side.of(*our_runs)
    sides = {feature.peer: theirs, PRODUCT: ours}
    if args.keep:
        for renderer, side in sides.items():
            images.write(folder / f"{name}-{renderer}.exr", side.picture.mean)
            images.write_png(folder / f"{name}-{renderer}.png", side.picture.mean, is_color=True)

    lead = ours.efficiency / theirs.efficiency
    agrees, figures = agreement(ours, theirs)
    verdict = ("agree" if agrees else "DISAGREE") if feature.is_same_model else "not judged"
    title = f"{name} ({flags[-1]})" if flags else name
    print(f"{race.page(title, job, table(sides, lead))}{verdict}: {figures}\n", flush=True)
    failures = [f"{name} disagrees"] if feature.is_same_model and not agrees else []
    if args.require and lead < args.require:
        failures.append(f"{name} leads by {lead:.2f}x (needs {args.require:g})")
    return failures


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(FEATURES)}")
    parser.add_argument("--raywright", type=options.program, required=True, metavar="BIN")
    parser.add_argument("--samples", type=options.positive, default=SAMPLES, help=f"per pixel (default: {SAMPLES})")
    parser.add_argument("--size", type=options.size, metavar="WxH", help="default: the scene's")
    options.add_threads(parser)
    parser.add_argument("--require", type=options.ratio, metavar="RATIO", help="the least lead, for every scene")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save both pictures, and the scenes with their files")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in FEATURES]:
        parser.error(f"{unknown[0]} is not one of {', '.join(FEATURES)}")
    if args.size and min(args.size) < BLOCK_SIDE:
        parser.error(f"--size must hold a block of {BLOCK_SIDE}x{BLOCK_SIDE} pixels")
    if args.keep and args.keep.resolve() == SCENES:
        parser.error("--keep needs another folder than that of the scenes")
    return args


def main() -> None:
    args = arguments()
    failures = []
    for name in args.names or FEATURES:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                folder = args.keep or Path(scratch)
                folder.mkdir(parents=True, exist_ok=True)
                failures += race_scene(name, folder, args)
        except (SceneError, OSError) as error:
            print(f"{name}: {error}\n", file=sys.stderr)
            failures.append(f"{name} could not be raced")
    print(f"FAIL: {'; '.join(failures)}" if failures else "ok")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
