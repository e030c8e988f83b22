"""Formatting that messages and reprs share."""


def pluralize(count: int, noun: str, plural: str | None = None) -> str:
    """Return `1 site` or `2,048 sites`. `plural` defaults to `noun` followed by an s."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"
