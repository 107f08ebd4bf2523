"""Sends a recording's requests to the in-memory server, and counts how its answers differ."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import tomllib

from .choices import Choices
from .compare import Difference, in_answers, in_events
from .wire import Answer, Events, Object, Request, Server


class Tally:
    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self.known: Counter[str] = Counter()
        self.unknown: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, place: str, differences: list[Difference]) -> None:
        for difference in {it.name: it for it in differences}.values():
            if difference.known:
                self.known[difference.name] += 1
            else:
                self.unknown[difference.name].append(f"{place}\n  {difference.detail}")

    def report(self, examples: int) -> None:
        for name, places in sorted(self.unknown.items()):
            print(f"{len(places)} times: {name}", *places[:examples], sep="\n ")
        print(", ".join(f"{count} {name}" for name, count in self.totals.items()))
        for name, count in self.known.most_common():
            print(f"{count:6}  known: {name}")

    def failures(self, ceilings: dict[str, int] | None) -> list[str]:
        failures = [f"FAILED: {sum(map(len, self.unknown.values()))} unknown differences"] if self.unknown else []
        failures += [] if self.totals["requests"] else ["FAILED: no request was compared"]
        over = {
            name: count for name, count in self.known.items() if ceilings is not None and count > ceilings.get(name, 0)
        }
        return failures + [
            f"FAILED: over its ceiling in known.toml: {json.dumps(name)} = {over[name]}" for name in over
        ]


def ceilings() -> dict[str, int]:
    return tomllib.loads(Path(__file__).with_name("known.toml").read_text())


def read(path: Path, match: str) -> Iterator[Object]:
    """The first episode makes the custom kinds that the others use."""
    with gzip.open(path, "rt") as lines:
        for index, episode in enumerate(map(json.loads, lines)):
            if index == 0 or re.search(match, episode["name"]):
                yield episode


def replay(episodes: Iterable[Object], server: Server) -> Tally:
    tally = Tally()
    for episode in episodes:
        tally.totals["episodes"] += 1
        _replay_episode(episode, server, tally)
    return tally


def _replay_episode(episode: Object, server: Server, tally: Tally) -> None:
    choices = Choices(episode["started"])
    watches: dict[int, tuple[Request, Events]] = {}
    for index, step in enumerate(episode["steps"]):
        if "unanswered" in step:
            tally.totals["left out, as the real server panicked"] += 1
            continue
        if "reads" in step:
            request, events = watches[step["reads"]]
            differences = in_events(request, step["events"], events.until(step["fence"]), step["order"], choices)
            tally.totals["events"] += len(step["events"])
            has_parted = False
        else:
            request, theirs = Request(**step["request"]), Answer(**step["answer"])
            sent = choices.request(request, step.get("base"))
            ours, opened = server.watch(sent) if "opens" in step else (server.send(sent), None)
            watches |= {index: (request, opened)} if opened else {}
            differences = in_answers(request, theirs, ours, choices)
            tally.totals.update(["requests", "refusals"] if not theirs.ok else ["requests"])
            tally.totals["reviews"] += len(theirs.reviews)
            is_lasting = "opens" in step or (request.method != "GET" and "dryRun=All" not in request.url)
            has_parted = is_lasting and theirs.ok != ours.ok
        body = (request.body or "").strip()[:400]
        tally.add(
            f"{episode['name']}/{index}: {request.method} {request.url} {request.content_type} {body}", differences
        )
        # All that follows would differ too.
        if has_parted:
            tally.add(f"{episode['name']}/{index}", [Difference("an episode ends early")])
            break
    for _, events in watches.values():
        events.close()
