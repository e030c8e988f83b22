"""Closure under generators: orbits, generated subgroups and connected components.

The order of each result is deterministic. Task names and generators in checkpoints depend on it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator


def compute_orbit[Item](
    start: Item,
    get_images: Callable[[Item], Iterable[Item]],
    key: Callable[[Item], Hashable] | None = None,
) -> list[Item]:
    """Return the closure of `start` under `get_images`, in breadth-first order.

    Two items are the same if they are equal or, given `key`, if their keys are.
    """
    orbit = [start]
    seen: set[object] = {start if key is None else key(start)}
    for item in orbit:
        for image in get_images(item):
            image_key = image if key is None else key(image)
            if image_key not in seen:
                seen.add(image_key)
                orbit.append(image)
    return orbit


def find_orbits[Item: Hashable](
    items: Iterable[Item], get_images: Callable[[Item], Iterable[Item]]
) -> Iterator[list[Item]]:
    """Yield each orbit that meets `items` once, starting with its first element in `items`."""
    seen: set[Item] = set()
    for item in items:
        if item not in seen:
            orbit = compute_orbit(item, get_images)
            seen.update(orbit)
            yield orbit
