"""`python -m maianet`."""

from maianet.cli import main

if __name__ == "__main__":
    main()
