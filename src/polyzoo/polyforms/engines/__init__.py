"""The engines that count and list polyforms. `catalog.py` registers them."""
