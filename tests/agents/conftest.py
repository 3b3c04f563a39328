from tests.providers.conftest import briefing, server

__all__ = ["briefing", "server"]
