"""Builds a release's files: PYTHONPATH=scripts python3 -m release [STEP...]"""

import argparse
import tempfile
import time
from pathlib import Path

from . import files, project, sources

STEPS = {
    step.__name__: step
    for step in [files.native, files.wheel, files.sdist, files.npm, files.crates, files.jar, files.checksums]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"of {', '.join(STEPS)}; by default all")
    parser.add_argument("--profile", default="release", help="Cargo's profile")
    parser.add_argument("--repository", help="its URL, for the packages' metadata and links")
    parser.add_argument("--sources", type=Path, help="a new folder in which to keep the sources that are packed")
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - set(STEPS):
        parser.error(f"there is no step {min(unknown)}")
    repository = sources.Repository.at(arguments.repository) if arguments.repository else None

    with tempfile.TemporaryDirectory(prefix="kubepatch-") as scratch:
        build = files.Build(
            version=project.version(),
            profile=arguments.profile,
            sources=(arguments.sources or Path(scratch, "sources")).resolve(),
            scratch=Path(scratch),
            out=project.ROOT / "dist",
        )
        build.out.mkdir(exist_ok=True)
        build.sources.mkdir()
        sources.copy(build.sources, repository)
        sources.add_notices(build.sources)
        for name in arguments.steps or STEPS:
            started = time.monotonic()
            STEPS[name](build)
            print(f"built {name} in {time.monotonic() - started:.0f} s", flush=True)


main()
