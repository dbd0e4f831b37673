"""The steps of scripts/check-gpu."""
