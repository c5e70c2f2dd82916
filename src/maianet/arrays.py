"""The array convention: height × width for grey, height × width × 3 in RGB order for colour."""

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Floats = NDArray[np.float32]
