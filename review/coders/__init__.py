"""Models that code turns: the built-in skills, and any set that people have coded. No Django."""
