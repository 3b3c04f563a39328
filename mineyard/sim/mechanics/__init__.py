"""What each skill and the passing of time do to a simulated episode."""
