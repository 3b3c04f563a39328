"""The simulator: a compiled model of the skills. `docs/concepts/simulator.md` describes it."""
