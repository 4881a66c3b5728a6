"""Suggested codes: teaching a coder, storing what coders suggest, and the skills report."""
