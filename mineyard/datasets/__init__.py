"""Samples of plans: their file formats, splits and versions."""
