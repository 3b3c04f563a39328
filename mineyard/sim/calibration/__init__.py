"""Fits the simulator to traces of the real bot, and measures how well it fits."""
