"""Renders one of Mitsuba's own scene files with Mitsuba 3, and prints its timings as one line of JSON."""

from __future__ import annotations

import argparse
import json
import time
from typing import Any

import images
import render_mitsuba
from images import dr, mi

# Without any of these, `path` gives the picture of `volpath` in less time.
NEEDS_VOLPATH = {"homogeneous", "heterogeneous", "null", "mask", "thindielectric"}


def load(args: argparse.Namespace) -> Any:
    """The scene with a box filter, and with the size and the sampler of the race."""
    mi.file_resolver().prepend(str(args.scene.parent))
    config = mi.parser.ParserConfig(mi.variant())
    state = mi.parser.parse_file(config, str(args.scene))
    mi.parser.transform_all(config, state)
    needs_volpath = any(node.props.plugin_name() in NEEDS_VOLPATH for node in state.nodes)
    for node in state.nodes:
        if node.props.plugin_name() == "volpath" and not needs_volpath:
            node.props.set_plugin_name("path")
        elif node.type == mi.ObjectType.Sampler:
            node.props.set_plugin_name(args.sampler)
            node.props["sample_count"] = args.samples
        elif node.type == mi.ObjectType.Film:
            set_film(node.props, args.size)
    return mi.parser.instantiate(config, state)


def set_film(film: Any, size: tuple[int, int]) -> None:
    for key in [key for key, value in film.items() if isinstance(value, mi.Properties.ResolvedReference)]:
        del film[key]
    film["rfilter"] = mi.load_dict({"type": "box"})
    film["width"], film["height"] = size


def main() -> None:
    args = render_mitsuba.arguments(__doc__)
    start = time.perf_counter()
    mi.set_variant(args.variant or render_mitsuba.VECTORISED)
    mi.set_log_level(mi.LogLevel.Error)
    dr.set_thread_count(max(args.threads, 2))  # with one thread, reading an EXR file never ends
    world = load(args)
    dr.set_thread_count(args.threads)
    load_s = time.perf_counter() - start
    image, render_s = render_mitsuba.render(world, args.seed)
    images.write(args.output, image)
    taken = world.sensors()[0].sampler().sample_count()
    print(json.dumps({"load_s": load_s, "render_s": render_s, "samples": taken}))


if __name__ == "__main__":
    main()
