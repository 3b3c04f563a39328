"""`mineyard bench`."""
