"""Prints the value for `BOP_RENDERER_PATH`."""

from . import RENDERER_PATH

if __name__ == "__main__":
    print(RENDERER_PATH)
