"""The HTTP API: its tokens, and what every endpoint shares. The apps hold the endpoints."""
