"""`python -m wallgrasp`, for where the command is not on the PATH."""

from wallgrasp.cli import main

if __name__ == "__main__":
    main()
