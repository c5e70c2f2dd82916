"""Taking the luminance out of a visible picture, and putting a fused one back."""

from typing import cast

import cv2

from maianet.arrays import Picture


def luminance(picture: Picture) -> Picture:
    """Y of full-range YCbCr. A grey picture is returned as it is."""
    if picture.ndim == 2:
        return picture
    return cast(Picture, cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))


def recolour(fused: Picture, visible: Picture, grey: Picture, out: Picture) -> None:
    """Write into `out` the luminance `fused` with the Cb and Cr of `visible`, whose Y is `grey`.

    Changing Y alone adds the same amount to R, G and B, so chroma is never rounded. Sums saturate.
    """
    if visible.ndim == 2:
        out[...] = fused
        return
    cv2.add(visible, cv2.cvtColor(cv2.subtract(fused, grey), cv2.COLOR_GRAY2RGB), dst=out)
    cv2.subtract(out, cv2.cvtColor(cv2.subtract(grey, fused), cv2.COLOR_GRAY2RGB), dst=out)
