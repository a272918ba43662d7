"""`tanglebed run` as a script, for `ray submit` and `ray job submit`. It takes the same arguments."""

import sys
from pathlib import Path

from orchestrator.cli import BAD_INPUT, main
from orchestrator.engine.fingerprint import differs_from

# `ray submit --start` puts a copy of its caller's code beside this script.
SUBMITTED = Path(__file__).with_name(".submitted")

if __name__ == "__main__":
    if SUBMITTED.exists() and differs_from(SUBMITTED):
        remedy = "Run `tanglebed provision ray`, and then `ray submit --start`"
        print(f"tanglebed: your tanglebed's code differs from the cluster's. {remedy}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    sys.exit(main(["run", *sys.argv[1:]]))
