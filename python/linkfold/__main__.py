"""`python -m linkfold` runs the command that was installed with the package, even where that is not on the path."""

import importlib.metadata
import os
import sys


def main() -> None:
    command = next(file for file in importlib.metadata.files("linkfold") or [] if file.name in ["linkfold", "linkfold.exe"])
    os.execv(command.locate(), ["linkfold", *sys.argv[1:]])


if __name__ == "__main__":
    main()
