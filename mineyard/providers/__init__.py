"""Asks language models: each provider's address, API, retries and prices."""
