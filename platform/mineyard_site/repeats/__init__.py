"""A request that is sent twice is carried out once, and both copies get the same reply."""
