"""All code that exists only to open data that an earlier release stored."""
