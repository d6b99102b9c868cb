"""Runs a renderer as a child process and collects its image, timings and peak memory."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import images
from scene import Array, SceneError

HERE = Path(__file__).resolve().parent
PEERS = ("mitsuba", "cycles")
PRODUCT = "raywright"
SEEDS = (1, 2)

# A child's peak memory starts at its parent's, so a bare interpreter stands in between.
METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class RenderError(SceneError):
    """A renderer failed, or gave no usable picture."""


@dataclass(frozen=True)
class Job:
    scene: Path
    size: tuple[int, int]
    samples: int
    threads: int


@dataclass(frozen=True)
class Run:
    image: Array
    samples: int
    render_s: float
    process_s: float
    cpu_s: float
    peak_mib: float


def peer(name: str, job: Job, seed: int, flags: Sequence[str] = ()) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.exr")
        command = [sys.executable, "-B", str(HERE / f"render_{name}.py"), *flags]
        lines, usage = _metered(command + _arguments(job, seed, output))
        figures = json.loads(lines[-1])
        return Run(_image(output, job), figures["samples"], figures["render_s"], *usage)


def product(binary: str, job: Job, seed: int, accel: str | None = None, flags: Sequence[str] = ()) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output, stats = Path(folder, "out.exr"), Path(folder, "stats.json")
        extra = ["--quiet", "--stats", str(stats), *(["--accel", accel] if accel else []), *flags]
        _, usage = _metered([binary, "render", *_arguments(job, seed, output), *extra])
        try:
            render_s = json.loads(stats.read_text())["seconds"]["render"]
        except (OSError, ValueError, KeyError) as error:
            raise RenderError(f"--stats gave no seconds.render: {error!r}") from error
        return Run(_image(output, job), job.samples, render_s, *usage)


def _arguments(job: Job, seed: int, output: Path) -> list[str]:
    width, height = job.size
    flags = f"--size {width}x{height} --samples {job.samples} --seed {seed} --threads {job.threads}"
    return [str(job.scene), "-o", str(output), *flags.split()]


def _metered(command: list[str]) -> tuple[list[str], list[float]]:
    meter = [sys.executable, "-I", "-S", "-c", METER]
    done = subprocess.run(meter + command, capture_output=True, text=True)
    if done.returncode:
        raise RenderError(f"{' '.join(command)} failed:\n{done.stderr[-2000:].rstrip()}")
    *lines, usage = filter(None, done.stdout.splitlines())
    return lines, [float(figure) for figure in usage.split()]


def _image(path: Path, job: Job) -> Array:
    try:
        image = images.read(path)
    except (RuntimeError, ValueError) as error:
        raise RenderError(f"the output is not an EXR image with R, G and B: {error}") from error
    if image.shape[1::-1] != job.size:
        raise RenderError(f"the image's size is {image.shape[1::-1]}, not {job.size}")
    if not np.isfinite(image).all():
        raise RenderError("the image holds NaN or infinite values")
    return image
