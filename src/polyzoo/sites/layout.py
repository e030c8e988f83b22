"""The geometry of a group's sites."""

from dataclasses import dataclass

type Point = tuple[float, ...]  # x, y and z


@dataclass(frozen=True)
class Layout:
    """The points in space of a group, and the sites that consist of them.

    `Group.layout` is an instance. x points to the right, y away from the viewer, and z up.

    | `kind`                       | `points`                     | a site                      |
    |------------------------------|------------------------------|-----------------------------|
    | `faces`, `edges`, `vertices` | the vertices of a solid      | a face, an edge or a vertex |
    | `polygon`, `necklace`        | vertices on the unit circle  | a side, or a vertex         |
    | `board`, `torus`             | the centers of unit cells    | a cell                      |
    | `points`                     | all input points             | a colored point             |
    | `crystal`                    | the positions of a supercell | a colored position          |

    Attributes:
        kind: One of the strings in the table.
        points: The coordinates (x, y, z) of each point.
        sites: For each site, its indices into `points`. A polygon with several ports on a side
            lists that side once for each port, starting from its first vertex.
        faces: For each face of a solid, its indices into `points`, counterclockwise as seen from
            outside.
        elements: For each point, the element of a molecule's atom, or the majority species of a
            crystal's position.
        cell: The lattice vectors of a crystal's supercell.

    Examples:
        >>> layout = pz.Group.load("polygon:3").layout
        >>> layout.kind, len(layout.points), layout.sites
        ('polygon', 3, ((0, 1), (1, 2), (2, 0)))
    """

    kind: str
    points: tuple[Point, ...]
    sites: tuple[tuple[int, ...], ...]
    faces: tuple[tuple[int, ...], ...] = ()
    elements: tuple[str, ...] = ()
    cell: tuple[Point, ...] = ()
