"""Sets a world up and reads its state through the server's console."""
