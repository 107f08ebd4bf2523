"""Run from the conformance folder: `python -m histories record FILE`, then `replay FILE`."""

import argparse
import random
import sys
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(prog="histories", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    record = commands.add_parser("record", help="write random histories from a real server (needs KUBE_BIN)")
    record.add_argument("file", type=Path, help="gzipped JSON lines")
    record.add_argument("--seed", type=int, default=random.randrange(10**9))
    record.add_argument("--applies", type=int, default=1000, help="stop after this many server-side applies")
    record.add_argument("--kind", action="append", default=[], help="only this kind; may be repeated")
    record.add_argument("--flag", action="append", default=[], help="for kube-apiserver, as in --flag=--v=2")
    replay = commands.add_parser("replay", help="compare kubepatch with a recording (needs the Python package)")
    replay.add_argument("file", type=Path)
    replay.add_argument("--match", default="", help="only cases whose name matches this regular expression")
    replay.add_argument("--show", action="store_true", help="print each differing case as a JSON line")
    stories = commands.add_parser("stories", help="record stories.yaml from a real server")
    stories.add_argument("file", type=Path, help="JSON lines")
    arguments = parser.parse_args()
    # Each command imports only what it needs: recording works without kubepatch.
    if arguments.command == "record":
        from .record import record as run_record

        run_record(
            arguments.file, seed=arguments.seed, applies=arguments.applies, only=arguments.kind, flags=arguments.flag
        )
        return 0
    if arguments.command == "stories":
        from .stories import record_stories

        record_stories(arguments.file)
        return 0
    from .replay import replay as run_replay

    return 0 if run_replay(arguments.file, match=arguments.match, show=arguments.show) else 1


if __name__ == "__main__":
    sys.exit(main())
