"""Least squares and the other dense solves. numpy alone: a second BLAS library in a loop fights it for the cores."""

import numpy as np

from annstudio.core.arrays import Array
from annstudio.numerics.blocks import row_blocks


def least_squares(x: Array, t: Array) -> tuple[Array, Array]:
    """W and b that minimise |x Wᵀ + b − t|². Where inputs are collinear, the smallest such W."""
    x_mean, t_mean = x.mean(axis=0), t.mean(axis=0)
    inputs, width = x.shape[1], x.shape[1] + t.shape[1]
    # Folding the rows into a triangle keeps QR's accuracy, in memory that does not grow with the rows.
    triangle = np.empty((0, width))
    for block in row_blocks(len(x), 1, max(4 * width, 2048)):
        centred = np.hstack([x[block] - x_mean, t[block] - t_mean])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, centred]), mode="r"))
    # Equal column lengths, so that the rank is not decided by units.
    lengths = np.linalg.norm(triangle[:, :inputs], axis=0)
    lengths[lengths <= 1e-13 * np.sqrt(len(x)) * abs(x_mean)] = np.inf
    solution = np.linalg.lstsq(triangle[:, :inputs] / lengths, triangle[:, inputs:], rcond=1e-13)[0]
    weights = solution.T / lengths
    return weights, t_mean - weights @ x_mean


def inverse_factor(matrix: Array) -> Array:
    """The triangular F with FᵀF = matrix⁻¹. Raises LinAlgError unless the matrix is positive definite."""
    factor = np.zeros(matrix.shape)
    _fill_inverse_factor(matrix, factor)
    return factor


def _fill_inverse_factor(matrix: Array, factor: Array) -> None:
    if len(matrix) <= 32:
        factor[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return
    # numpy has no triangular solve; by halves, the work is all matrix products.
    half = len(matrix) // 2
    top, bottom = factor[:half, :half], factor[half:, half:]
    _fill_inverse_factor(matrix[:half, :half], top)
    beside = top @ matrix[:half, half:]
    negated = -beside.T
    _fill_inverse_factor(matrix[half:, half:] + negated @ beside, bottom)
    np.matmul(bottom, negated @ top, out=factor[half:, :half])
