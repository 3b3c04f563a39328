"""Turns what a user asks for into a run with its episodes and jobs."""
