"""Redelmeier counting, the engine `growth`: counts fixed shapes without visiting the largest."""
