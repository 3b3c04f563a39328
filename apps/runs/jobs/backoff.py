from collections.abc import Iterator

SHORT_PAUSE = 0.02
MAX_PAUSE = 0.25
EAGER_SECONDS = 1


def pauses(first: float = 0.003) -> Iterator[float]:
    """Seconds between looks at the database: short at first, since most answers come soon."""
    pause, waited = first, 0.0
    while True:
        yield pause
        waited += pause
        pause = min(pause * 1.3, SHORT_PAUSE if waited < EAGER_SECONDS else MAX_PAUSE)
