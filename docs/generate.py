"""Generate docs/reference/api.md and docs/reference/commands.md from the code.

python docs/generate.py           write both pages
python docs/generate.py --check   exit with status 1 if a page is stale
python docs/generate.py --lint    list what the public docstrings leave undocumented
"""

import argparse
import sys
from pathlib import Path

from reference_pages import api, commands

REFERENCE_DIRECTORY = Path(__file__).with_name("reference")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--lint", action="store_true")
    arguments = parser.parse_args()
    if arguments.lint:
        sys.exit("\n".join(api.find_omissions()) or None)
    for name, render_page in {
        "api.md": api.render_page,
        "commands.md": commands.render_page,
    }.items():
        path, text = REFERENCE_DIRECTORY / name, render_page()
        if not arguments.check:
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{name} is stale; run: python docs/generate.py")


if __name__ == "__main__":
    main()
