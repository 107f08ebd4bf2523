"""Run from the conformance folder: `python -m histories record FILE`, then `replay FILE`."""

import argparse
import random
import sys
from functools import partial
from pathlib import Path

from harness.cluster import RELEASE


def main() -> int:
    parser = argparse.ArgumentParser(prog="histories", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    record = commands.add_parser("record", help="write random histories from a real server (needs KUBE_BIN)")
    record.add_argument("file", type=Path, help="gzipped JSON lines")
    record.add_argument("--seed", type=int, default=random.randrange(10**9))
    record.add_argument("--applies", type=int, default=1000, help="stop after this many server-side applies")
    record.add_argument("--kind", action="append", default=[], help="only this kind; may be repeated")
    record.add_argument("--flag", action="append", default=[], help="for kube-apiserver, as in --flag=--v=2")
    mistakes = commands.add_parser("mistakes", help="write a real server's verdicts on single mistakes")
    mistakes.add_argument("file", type=Path, help="gzipped JSON lines")
    mistakes.add_argument("--seed", type=int, default=random.randrange(10**9))
    mistakes.add_argument("--writes", type=int, default=3000, help="stop after about this many writes")
    mistakes.add_argument("--kind", action="append", default=[], help="only this kind; may be repeated")
    replay = commands.add_parser("replay", help="compare kubepatch with a recording (needs the Python package)")
    replay.add_argument("file", type=Path)
    replay.add_argument("--match", default="", help="only cases whose name matches this regular expression")
    replay.add_argument("--kind", action="append", default=[], help="only this kind; may be repeated")
    replay.add_argument("--group", action="append", default=[], help="only this API group, such as core or apps")
    replay.add_argument("--validate", action="store_true", help="make the writes with validate=True")
    replay.add_argument("--kubernetes", metavar="VERSION", default=RELEASE, help="the release that was recorded")
    replay.add_argument("--ceilings", metavar="TABLE", help="hold known differences to this table of known.toml")
    replay.add_argument("--list", action="store_true", help="print each difference in a few lines")
    replay.add_argument("--show", action="store_true", help="print each differing case as a JSON line")
    warnings = commands.add_parser("warnings", help="compare a preview's server warnings with a recording's")
    warnings.add_argument("file", type=Path)
    warnings.add_argument("--kubernetes", metavar="VERSION", default=RELEASE, help="the release that was recorded")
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
    if arguments.command == "mistakes":
        from .record_mistakes import record_mistakes

        record_mistakes(arguments.file, seed=arguments.seed, writes=arguments.writes, only=arguments.kind)
        return 0
    if arguments.command == "stories":
        from .stories import record_stories

        record_stories(arguments.file)
        return 0
    from . import replay as judge

    if arguments.command == "warnings":
        from .warned import compare_warnings

        return 0 if compare_warnings(judge.read(arguments.file), arguments.kubernetes) else 1
    cases = judge.read(arguments.file, match=arguments.match, kinds=arguments.kind, groups=arguments.group)
    describe = judge.as_json if arguments.show else judge.in_brief if arguments.list else None
    engine = partial(judge.answer, version=arguments.kubernetes)
    tally = judge.replay(cases, validate=arguments.validate, describe=describe, engine=engine)
    tally.report()
    failures = tally.failures(judge.ceilings(arguments.ceilings) if arguments.ceilings else None)
    print(*failures, sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
