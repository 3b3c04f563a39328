"""Streams a job's progress to browsers."""
