#!/usr/bin/env -S sh -c 'exec "${XDG_CACHE_HOME:-$HOME/.cache}/peers/venv/bin/python" -B "$0" "$@"'
"""Races raywright against Mitsuba 3 on Mitsuba's own scene files, in time to equal error."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import options
import race
import race_features
import runs
from race_features import Side
from runs import PRODUCT, SEEDS, Job
from scene import SceneError

SAMPLES = 256
PEER = "mitsuba_file"


def race_scene(job: Job, binary: str) -> None:
    flags = ["--variant", race_features.faster_variant(PEER, job)]
    peer_runs, our_runs = [], []
    for seed in SEEDS:
        peer_runs.append(runs.peer(PEER, job, seed, flags))
        our_runs.append(runs.product(binary, job, seed, flags=["--filter", "box"]))
    theirs, ours = Side.of(*peer_runs), Side.of(*our_runs)
    rows = race_features.table({"mitsuba": theirs, PRODUCT: ours}, ours.efficiency / theirs.efficiency)
    _, figures = race_features.agreement(ours, theirs)
    print(f"{race.page(f'{job.scene} ({flags[-1]})', job, rows)}{figures}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path, metavar="SCENE.xml")
    parser.add_argument("--raywright", type=options.program, required=True, metavar="BIN")
    parser.add_argument("--samples", type=options.positive, default=SAMPLES, help=f"per pixel (default: {SAMPLES})")
    parser.add_argument("--size", type=options.size, required=True, metavar="WxH", help="in the shape of the film")
    options.add_threads(parser)
    args = parser.parse_args()
    try:
        for scene in args.scenes:
            race_scene(Job(scene, args.size, args.samples, args.threads), args.raywright)
    except (SceneError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
