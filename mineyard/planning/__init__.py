"""Checks, repairs, writes and scores plans, and the planners that make them."""
