def normalise_name(text: str) -> str:
    """A name as the registry spells it: `minecraft:Oak Log` becomes `oak_log`."""
    return "_".join(text.strip().lower().removeprefix("minecraft:").split())
