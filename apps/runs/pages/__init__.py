"""The pages and forms of runs, agents and workers."""
