"""`python -m linkfold` is the command."""

import sys

from ._native import main

if __name__ == "__main__":
    sys.exit(main())
