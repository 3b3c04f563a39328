"""Builds the manual from `docs/` and serves it at /docs/. See `docs/development/manual.md`."""
