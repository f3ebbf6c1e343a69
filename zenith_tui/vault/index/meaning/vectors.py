"""A vector as it is stored and sent, and as it is computed with."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


def as_bytes(vector: Vector) -> bytes:
    """A signed byte for each dimension. Only a vector's direction counts, so each fills that range."""
    return bytes(np.rint(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8))


def unit(vectors: bytes, dimensions: int) -> Vector:
    """One row for each vector, of length 1."""
    rows = np.frombuffer(vectors, np.int8).reshape(-1, dimensions).astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1)[:, None]
    return rows


def mean_cosine(vectors: list[bytes]) -> float:
    """Between any two of them."""
    rows = unit(b"".join(vectors), len(vectors[0]))
    return float((rows @ rows.T)[np.triu_indices(len(rows), 1)].mean())
