"""Parses the geometry of pictures, independently of the code that wrote them."""

import re
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def find_elements(svg, tag):
    root = ElementTree.fromstring(svg) if isinstance(svg, str) else svg
    return list(root.iter(SVG + tag))


def extract_texts(svg):
    return [element.text for element in find_elements(svg, "text")]


def find_figures(svg):
    """Return the groups without nested groups: figures, captions and legend entries."""
    return [group for group in find_elements(svg, "g") if len(group) and group[0].tag != SVG + "g"]


def parse_point(text):
    x, y = map(float, text.split(","))
    return complex(x, -y)


def get_center(element):
    """Return the center of a circle or a label."""
    if element.tag == SVG + "circle":
        return complex(float(element.get("cx")), -float(element.get("cy")))
    return complex(float(element.get("x")), 3.6 - float(element.get("y")))


def parse_subpaths(path):
    return [list(map(parse_point, part.split())) for part in re.findall("M([^MZ]+)", path.get("d"))]


def find_polygons(svg):
    """Return each filled polygon with its fill."""
    filled = [path for path in find_elements(svg, "path") if path.get("fill", "none") != "none"]
    return [(polygon, path.get("fill")) for path in filled for polygon in parse_subpaths(path)]


def compute_stroke_length(svg, width):
    """Return the total length of the lines with stroke width `width`."""
    paths = [path for path in find_elements(svg, "path") if path.get("stroke-width") == str(width)]
    lines = [line for path in paths for line in parse_subpaths(path)]
    return sum(abs(line[i] - line[i - 1]) for line in lines for i in range(1, len(line)))


def compute_signed_area(polygon):
    return sum((polygon[i - 1].conjugate() * polygon[i]).imag for i in range(len(polygon))) / 2


def contains_point(polygon, position):
    """Return whether a convex, counterclockwise `polygon` contains `position`."""
    return all(((position - a) / (a - polygon[i - 1])).imag > 0 for i, a in enumerate(polygon))


def has_overlap(first, second):
    """Return whether no side of either convex polygon separates the two."""

    def has_separating_side(polygon, points):
        sides = [(a, a - polygon[i - 1]) for i, a in enumerate(polygon)]
        return any(
            all(((p - a) / direction).imag * abs(direction) < 0.1 for p in points)
            for a, direction in sides
        )

    return not has_separating_side(first, second) and not has_separating_side(second, first)
