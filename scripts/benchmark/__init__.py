"""The training benchmark. Only the modules in inside/ need more than the standard library."""
