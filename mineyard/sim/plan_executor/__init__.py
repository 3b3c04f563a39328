"""The mode of the simulator that follows a plan. Tests hold it to `mineyard.skills.executor`."""
