"""Run from the conformance folder: `python -m sequences record FILE`, then `replay FILE COMMAND`."""

import argparse
import random
import sys
from pathlib import Path

from .hooks import WithHooks, serving_hooks
from .record import TOPICS, record
from .replay import ceilings, read, replay
from .servers import in_memory


def main() -> int:
    parser = argparse.ArgumentParser(prog="sequences", description=__doc__)
    commands = parser.add_subparsers(dest="action", required=True)
    recorder = commands.add_parser("record", help="write random sequences from a real server (needs KUBE_BIN)")
    recorder.add_argument("file", type=Path, help="gzipped JSON lines")
    recorder.add_argument("--seed", type=int, default=random.randrange(10**9))
    recorder.add_argument("--requests", type=int, default=1000, help="make at least this many")
    recorder.add_argument("--topic", action="append", default=[], choices=TOPICS, help="only this; may be repeated")
    judge = commands.add_parser("replay", help="compare the in-memory server with a recording")
    judge.add_argument("file", type=Path)
    judge.add_argument("command", type=Path, help="the kubepatch program")
    judge.add_argument("--match", default="", help="only episodes whose name matches this regular expression")
    judge.add_argument("--ceilings", action="store_true", help="hold known differences to the counts of known.toml")
    judge.add_argument("--examples", type=int, default=1, help="print this many of each unknown difference")
    judge.add_argument("--patience", type=float, default=60, help="seconds to wait for an answer or an event")
    arguments = parser.parse_args()
    if arguments.action == "record":
        record(arguments.file, seed=arguments.seed, requests=arguments.requests, only=arguments.topic)
        return 0
    with in_memory(arguments.command, patience=arguments.patience) as server, serving_hooks() as hooks:
        tally = replay(read(arguments.file, arguments.match), WithHooks(server, hooks))
    tally.report(arguments.examples)
    failures = tally.failures(ceilings() if arguments.ceilings else None)
    print(*failures, sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
