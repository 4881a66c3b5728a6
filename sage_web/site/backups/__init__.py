"""Backups. Each is a zip file that holds a SQLite database, whichever database it came from."""
