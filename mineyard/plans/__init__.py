"""Datasets of plans, and planners. See `docs/reference/datasets.md` and `docs/how-to/evaluate-plans.md`."""
