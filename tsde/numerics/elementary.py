"""exp and log from plain arithmetic, which the processor can do for several numbers at once.

A loop that calls the library's takes one number at a time. A float is m * 2^k, with 1023 + k stored
above the 52 bits of m. So k is read or written directly, and a short series does the rest.

Many processors convert between whole numbers and floats only one at a time. Adding `ROUNDER` to a
float does it instead: the sum has no room for a fraction, and its last bits are the whole number.
"""

import math

import numpy as np

from tsde.numerics.compiling import compiled, compiled_as

FUSE = {"contract"}  # As `fastmath`, this lets a * b + c be one instruction.
LOG_2 = math.log(2)
EXP_SERIES = tuple(1 / math.factorial(n) for n in range(11, -1, -1))
LOG_SERIES = tuple(2 / n for n in range(17, 0, -2))
ROUNDER = 1.5 * 2.0**52
ROUNDER_BITS = int(np.float64(ROUNDER).view(np.int64))
ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@compiled(forceinline=True, fastmath=FUSE)
def series_exp(x: float) -> float:
    """Return e^x to 13 digits, for x up to 700. Below -700 it is 0."""
    rounded = max(x, -700.0) * (1 / LOG_2) + ROUNDER
    k = rounded - ROUNDER
    rest = max(x, -700.0) - k * LOG_2
    total = 0.0
    for coefficient in EXP_SERIES:
        total = total * rest + coefficient
    two_to_the_k = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return total * two_to_the_k if x >= -700 else 0.0


@compiled(forceinline=True, fastmath=FUSE)
def series_log(x: float) -> float:
    """Return ln x to 14 digits, for x above 1e-300, by ln m = 2 artanh((m - 1) / (m + 1))."""
    bits = np.float64(x).view(np.int64)
    k = (bits - ROOT_HALF) >> 52
    m = np.int64(bits - (k << 52)).view(np.float64)  # between √½ and √2
    z = (m - 1) / (m + 1)
    total = 0.0
    for coefficient in LOG_SERIES:
        total = total * (z * z) + coefficient
    k_as_float = np.int64(ROUNDER_BITS + k).view(np.float64) - ROUNDER
    return k_as_float * LOG_2 + z * total


@compiled_as(series_exp)
def exp(x: float) -> float:
    """Return e^x: by the series in compiled code, and by the library in plain Python."""
    return math.exp(x)


@compiled_as(series_log)
def log(x: float) -> float:
    """Return ln x in the same two ways."""
    return math.log(x)
