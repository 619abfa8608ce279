"""`python -m fraudml` is the `fraudml` command."""

from fraudml.cli import main

if __name__ == "__main__":
    main()
