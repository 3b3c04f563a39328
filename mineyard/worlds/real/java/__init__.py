"""A vanilla or Paper server that Mineyard starts itself."""
