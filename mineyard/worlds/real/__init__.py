"""Worlds on a vanilla or Paper server."""
