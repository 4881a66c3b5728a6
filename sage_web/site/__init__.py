"""What draws on every app: home, joining a team, the root of the API, and backups."""
