"""Writes the images in this folder with the formats' usual libraries. tests/cli/models/image_kinds.rs has their values.

pip install numpy OpenEXR tifffile imagecodecs pillow
"""

import Imath
import numpy as np
import OpenEXR
from numpy.typing import ArrayLike
from PIL import Image
from tifffile import imwrite


def write_luminance_chroma(compression: str) -> None:
    """Y is a ramp at every pixel, and RY and BY are ramps at every second one."""
    y, x = np.mgrid[:36, :18]
    planes = {"Y": 1 + x / 64 + y / 128, "RY": 0.25 + x / 256, "BY": -0.5 + y / 256}
    header = OpenEXR.Header(18, 36)
    half = Imath.PixelType(Imath.PixelType.HALF)
    steps = {"Y": 1, "RY": 2, "BY": 2}
    header["channels"] = {name: Imath.Channel(half, step, step) for name, step in steps.items()}
    header["compression"] = Imath.Compression(getattr(Imath.Compression, f"{compression.upper()}_COMPRESSION"))
    file = OpenEXR.OutputFile(f"chroma-{compression}.exr", header)
    file.writePixels({name: planes[name][::step, ::step].astype("f2").tobytes() for name, step in steps.items()})
    file.close()


def write_tiffs() -> None:
    y, x = np.mgrid[:18, :20] // 2
    rgb = np.dstack([40 + 8 * x, 60 + 10 * y, 200 - 4 * x - 6 * y]).astype("u1")
    grey = rgb[..., 0]
    alpha = np.full_like(grey, 102)
    rgba = np.dstack([rgb, alpha])

    def write(
        name: str, pixels: ArrayLike, photometric: str = "rgb", compression: str | None = "zlib", **options: object
    ) -> None:
        imwrite(f"{name}.tif", pixels, photometric=photometric, compression=compression, metadata=None, **options)

    index = (10 * y + x).astype("u1")
    palette = np.zeros((3, 256), "u2")
    palette[:, index] = np.moveaxis(rgb, 2, 0).astype("u2") * 257
    write("rgb-palette", index, "palette", colormap=palette, byteorder=">", bigtiff=True)
    write("rgb-planar-tiles", np.moveaxis(rgb, 2, 0), compression="lzw", planarconfig="separate", tile=(16, 16))
    write("rgb-16-bits", rgb.astype("u2") * 257, compression="lzw", predictor=True, byteorder=">", rowsperstrip=5)
    write("rgb-extra-sample", rgba, extrasamples=["unspecified"], predictor=True)
    write("rgb-cmyk", np.dstack([255 - rgb, 0 * grey]), "separated", compression="packbits")
    write("rgb-turned", np.rot90(rgb), extratags=[(274, "H", 1, 6)])
    write("rgb-jpeg", rgb, compression="jpeg", compressionargs={"level": 98}, rowsperstrip=16)
    Image.fromarray(rgb).convert("YCbCr").save("rgb-ycbcr.tif")
    write("rgb-half", (rgb / 255).astype("f2"), predictor=True, tile=(16, 16))
    write("rgb-double", rgb / 255)
    write("rgba-premultiplied", (rgba * [0.4, 0.4, 0.4, 1] * 257).round().astype("u2"), extrasamples=["assocalpha"])
    write("grey-float", (grey / 255).astype("f4"), "minisblack")
    write("grey-inverted", 255 - grey, "miniswhite")
    write("grey-4-bits", (grey / 17).round().astype("u1"), "minisblack", compression=None, bitspersample=4)
    write("greya-straight", np.dstack([grey, alpha]), "minisblack", extrasamples=["unassalpha"])


for compression in ["no", "rle", "zips", "zip", "piz", "pxr24", "b44", "b44a", "dwaa"]:
    write_luminance_chroma(compression)
write_tiffs()
