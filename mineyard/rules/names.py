def normalise_name(text: str) -> str:
    """`minecraft:Oak Log` becomes `oak_log`."""
    return "_".join(text.strip().lower().removeprefix("minecraft:").split())
