"""Modules that run inside a peer's environment, and import its packages at run time."""
