"""Suites, rankings and submissions. See `docs/concepts/leaderboard.md`."""
