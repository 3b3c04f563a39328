"""`mineyard dataset` and `mineyard plans`."""
