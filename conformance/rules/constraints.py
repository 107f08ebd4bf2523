"""Schemas with bounds on a number or with a pattern, and a default for a server to judge by them."""

import random
from typing import Any

Json = dict[str, Any]

NUMBERS = [0, 1, -1, 2, 6, 0.5, 2.5, 2**31 - 1, 2**31, -(2**31) - 1, 2**32 - 1, 2**53, 2**63 - 1, -(2**63), 1e39]
ATOMS = r"""a K s . \d \w \W \S [a-c] [^a-c] [A-Z] [^k] [[:upper:]] [[:^lower:]] [^[:^alpha:]]
    [\W_] \pL \p{Lu} \P{Ll} \x{212a}"""
ODD_ATOMS = r"(?i) (?i) (?-i) (?s) | \b \Qa.\E ( ) [ \y (?-) {2}"
REPEATS = ["", "", "", "", "*", "+?", "?", "{2}", "{0}", "{0,}", "{1,40}", "{30,}"]


def number(rng: random.Random) -> Json:
    kind = rng.choice(["integer", "number"])
    schema: Json = {"type": kind, "format": rng.choice(["int32", "int64", "float", "double", ""])}
    for keyword in rng.sample(["minimum", "maximum", "multipleOf"], rng.choice([0, 1, 1, 2])):
        schema[keyword] = rng.choice(NUMBERS)
        if keyword != "multipleOf" and rng.random() < 0.3:
            schema[f"exclusive{keyword.title()}"] = True
    return {**schema, "default": rng.choice(NUMBERS)}


def sequence(rng: random.Random, depth: int) -> str:
    parts = []
    for _ in range(rng.choice([1, 1, 2])):
        if rng.random() < 0.15:
            parts.append(rng.choice(ODD_ATOMS.split()) + "a")
        elif depth and rng.random() < 0.3:
            parts.append(f"({rng.choice(['', '?:', '?i:', '?-i:'])}{sequence(rng, depth - 1)}){rng.choice(REPEATS)}")
        else:
            parts.append(rng.choice(ATOMS.split()) + rng.choice(REPEATS))
    return "".join(parts)


def pattern(rng: random.Random) -> Json:
    text = "".join(rng.choices("aAkKsS1_ ", k=rng.choice([1, 1, 2])))
    return {"type": "string", "pattern": f"{rng.choice(['', '(?i)'])}^{sequence(rng, 2)}$", "default": text}


def schema(rng: random.Random) -> Json:
    return rng.choice([number, pattern])(rng)
