"""`python -m cuewise` is the `cuewise` command."""

from cuewise.cli import main

if __name__ == "__main__":
    main()
