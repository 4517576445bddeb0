import os
import sys

# `python -m` puts the working directory first, where someone's click.py or random.py would run as ours.
if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
    del sys.path[0]

from proofs_check.cli import main

main()
