"""Masks, which the originals drop without a word, so that placeholders pass for data."""

from typing import Any

import numpy as np


def mask_of(data: Any) -> np.ndarray | None:
    """Which entries of an array, or of a list of arrays, are masked; None if none is."""
    if isinstance(data, np.ndarray):
        mask = getattr(data, "mask", None)
        return np.broadcast_to(mask, data.shape) if mask is not None and mask.any() else None
    if isinstance(data, list | tuple) and any(map(_can_be_masked, set(map(type, data)))):
        mask = np.array([_whole_mask(item) for item in data])
        return mask if mask.any() else None
    return None


def _can_be_masked(kind: type) -> bool:
    return issubclass(kind, np.ndarray) and hasattr(kind, "mask")


def _whole_mask(item: Any) -> np.ndarray:
    mask = mask_of(item)
    return np.zeros(np.shape(item), bool) if mask is None else mask


def masked_rows(points: np.ndarray | None, weights: np.ndarray | None) -> np.ndarray | None:
    """The rows with a masked entry, from the masks of ``(n, d)`` points and of their weights."""
    masks = [mask.reshape(len(mask), -1) for mask in (points, weights) if mask is not None]
    return np.asarray(np.hstack(masks).any(axis=1)) if masks else None
