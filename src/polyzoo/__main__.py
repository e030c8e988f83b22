"""`python -m polyzoo` is the `polyzoo` command."""

from polyzoo.cli.main import main

if __name__ == "__main__":
    main()
