#!/usr/bin/env python3
"""Prints the table of docs/denoising.md: both denoisers on the same samples, against a reference.

    RAYWRIGHT_OIDN=target/oidn benches/denoisers.py target/release/raywright scenes/cornell.toml ...

A picture's worth is the number of samples at which a plain render has the same error. It is read off a ladder of
plain renders, which the reference's own noise raises just as much.
"""

import argparse
import itertools
import json
import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

DENOISERS = ["builtin", "oidn"]


@dataclass
class Scene:
    program: str
    path: Path
    size: str
    folder: Path

    def render(self, samples: int, seed: int, *flags: str) -> Path:
        """Goes on from the earlier samples of that seed."""
        picture = self.folder / f"{seed}.png"
        command = [self.program, "render", str(self.path), "--quiet", "--size", self.size, "--bit-depth", "16"]
        command += ["--samples", str(samples), "--seed", str(seed), "--checkpoint", str(self.folder / str(seed))]
        subprocess.run([*command, "--output", str(picture), *flags], check=True)
        return picture

    def error(self, reference: Path, samples: int, *flags: str) -> float:
        command = [self.program, "compare", str(reference), str(self.render(samples, 0, *flags))]
        result = subprocess.run([*command, "--metric", "rmse", "--json"], capture_output=True, check=False)
        return float(json.loads(result.stdout)["rmse"])


def worth(error: float, ladder: dict[int, float]) -> str:
    for (fewer, high), (more, low) in itertools.pairwise(ladder.items()):
        if error >= low:
            return f"{fewer * (more / fewer) ** (math.log(high / error) / math.log(high / low)):.0f}"
    return f"over {max(ladder)}"


def print_rows(scene: Scene, counts: list[int], reference_samples: int) -> None:
    reference = scene.render(reference_samples, 1)
    ladder: dict[int, float] = {}
    denoised: dict[int, list[float]] = {}
    rungs = {2**power for power in range(reference_samples.bit_length() - 1)}
    for samples in sorted(rungs | set(counts)):
        # The first render must keep the layers that the later ones need.
        if samples in counts or not ladder:
            denoised[samples] = [scene.error(reference, samples, "--denoiser", name) for name in DENOISERS]
        ladder[samples] = scene.error(reference, samples)
    name = scene.path.parent.name if scene.path.stem == "scene" else scene.path.stem
    for samples in counts:
        errors = [f"{255 * error:.1f}" for error in [ladder[samples], *denoised[samples]]]
        worths = [worth(error, ladder) for error in denoised[samples]]
        print("|", " | ".join([name, str(samples), *errors, *worths]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--size", default="192x128")
    parser.add_argument("--samples", nargs="+", type=int, default=[4, 16, 64])
    parser.add_argument("--reference", type=int, default=1024, help="its samples")
    arguments = parser.parse_args()
    print("| scene | samples | error: plain | built-in | OIDN | worth: built-in | OIDN |")
    print("| --- " * 7 + "|")
    for path in arguments.scenes:
        with tempfile.TemporaryDirectory() as folder:
            scene = Scene(arguments.program, path, arguments.size, Path(folder))
            print_rows(scene, arguments.samples, arguments.reference)


if __name__ == "__main__":
    main()
