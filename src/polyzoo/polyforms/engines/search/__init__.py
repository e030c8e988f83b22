"""Redelmeier enumeration, the engine `search`, which visits every shape."""
