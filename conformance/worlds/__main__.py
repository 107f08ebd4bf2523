"""Run from the conformance folder: `python -m worlds record FILE`, then `replay FILE`."""

import argparse
import sys
from pathlib import Path

from histories.replay import read

from .record import TOPICS, record
from .replay import replay


def main() -> int:
    parser = argparse.ArgumentParser(prog="worlds", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    recording = commands.add_parser("record", help="write a real server's answers (needs KUBE_BIN)")
    recording.add_argument("file", type=Path, help="gzipped JSON lines")
    recording.add_argument("--seed", type=int, default=1)
    recording.add_argument("--writes", type=int, default=600, help="of each topic")
    recording.add_argument("--topic", action="append", default=[], choices=TOPICS, help="only this; may be repeated")
    replaying = commands.add_parser("replay", help="compare kubepatch with a recording")
    replaying.add_argument("file", type=Path)
    replaying.add_argument("--match", default="", help="only cases whose name matches this regular expression")
    arguments = parser.parse_args()
    if arguments.command == "record":
        record(arguments.file, seed=arguments.seed, writes=arguments.writes, only=arguments.topic)
        return 0
    return 0 if replay(read(arguments.file, match=arguments.match)) else 1


if __name__ == "__main__":
    sys.exit(main())
