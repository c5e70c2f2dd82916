import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from maianet.fusion.tiling import tiles

lengths = st.integers(1, 300)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(lengths, lengths, st.integers(32, 120), st.integers(0, 40), st.sampled_from([1, 16]))
def test_tiles_cover_each_pixel_once(height, width, side, margin, multiple):
    picture = np.arange(height * width).reshape(height, width)
    covered = np.zeros_like(picture)
    for tile in tiles(height, width, side, margin, multiple):
        assert np.array_equal(picture[tile.window][tile.inner], picture[tile.place])
        for window, place in zip(tile.window, tile.place, strict=True):
            assert window.start % multiple == 0
            assert window.start <= max(place.start - margin, 0)
            assert window.stop >= place.stop + margin
        covered[tile.place] += 1
    assert (covered == 1).all()
