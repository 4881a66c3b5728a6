"""A bot’s report card: its failures, each at its turn, and how far its judge can be trusted."""
