"""The `trilane` command."""

import signal
import sys

from trilane._trilane import run_command


def main() -> int:
    """Runs the command, and returns its exit status."""
    # Python's handler only sets a flag, which nothing would look at until the command was done.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Starting again by `-m trilane` would import whatever has that name in the working folder.
    return run_command(sys.argv[1:], sys.executable, __file__)


if __name__ == "__main__":
    sys.exit(main())
