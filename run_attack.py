"""`tanglebed run` as a script, for `ray submit` and `ray job submit`. It takes the same arguments."""

import sys

from orchestrator.cli import main

if __name__ == "__main__":
    sys.exit(main(["run", *sys.argv[1:]]))
