"""Users' own agents, which play over a WebSocket. See `docs/how-to/remote-agent.md`."""
