"""The array convention: height × width for grey, height × width × 3 in RGB order for colour."""

import numpy as np
from numpy.typing import NDArray

type Picture = NDArray[np.uint8]
type Floats = NDArray[np.float32]
