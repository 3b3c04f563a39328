"""Trainings, ablations and checkpoints, without torch. See `docs/how-to/train-on-the-platform.md`."""
