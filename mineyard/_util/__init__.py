"""Files, text and processes: what has nothing to do with Minecraft."""
