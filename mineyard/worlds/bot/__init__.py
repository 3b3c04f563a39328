"""The Node process that runs the bots, and the tools that it offers."""
