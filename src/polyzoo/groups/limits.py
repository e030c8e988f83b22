"""Size limits for groups. Every element is stored, so memory is O(sites * order)."""

from polyzoo.errors import LimitError

MAX_SITES = (1 << 16) - 1
MAX_ENTRIES = 1 << 26


def validate_group_size(site_count: int, min_order: int = 1) -> None:
    """Raise `LimitError` if a group of `site_count` sites and order >= `min_order` is too large."""
    if site_count > MAX_SITES:
        raise LimitError(f"a group may have at most {MAX_SITES:,} sites, got {site_count:,}")
    if site_count * min_order > MAX_ENTRIES:
        raise LimitError(
            f"sites times symmetries may be at most {MAX_ENTRIES:,}, got {site_count:,} sites"
            f" and more than {MAX_ENTRIES // site_count:,} symmetries"
        )
