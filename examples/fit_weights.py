#!/usr/bin/env python3
"""Fits the weights of the match probability.

    examples/fit_weights.py target/release/enrich REAL_CITY... --invented fixtures/accuracy/fit/*/ > src/matching/weights.txt

Each folder is one city. It holds places.csv, and cases.csv with a list's columns and `expect`: the right place's id,
several joined by |, or nothing if it is not among the places. The binary judges the cases and logs its evidence. Which
searches it makes depends a little on its weights, so after a change to the evidence, fit, build and fit again.
The model is the conditional logit of src/matching/probability.rs.
"""

import argparse
import csv
import json
import math
import sqlite3
import subprocess
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

Features = tuple[str, ...]
Case = tuple[tuple[Features, bool], ...]
"""Each candidate's evidence, and whether it is the right place."""
Weights = dict[str, float]

BASE = "base.candidate"
OUTRANKED = "against.outranked"
SINGLED_OUT = "for.singled_out"
RIDGE = 0.2
"""The penalty on squared weights, which keeps rare evidence from getting a large one."""
INVENTED_WEIGHT = 0.2
"""What an invented case counts for beside a real one. They are there for evidence that the real ones lack, such as phones."""
STEPS = 1000
RATE = 0.2


def judged(binary: Path, city: Path) -> list[Case]:
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--input", city / "cases.csv", "--places", city / "places.csv", "--log-format", "json"]
        run = subprocess.run([binary, *flags], cwd=scratch, env={"RUST_LOG": "enrich::evidence=debug"}, capture_output=True, encoding="utf-8", check=True)
        with closing(sqlite3.connect(Path(scratch, "enrich.db"))) as database:
            lookups = [row[0] for row in database.execute("SELECT lookup_id FROM results ORDER BY line")]
    lines = map(json.loads, run.stderr.splitlines())
    evidence = {line["lookup_id"]: json.loads(line["candidates"]) for line in lines if "candidates" in line}
    with (city / "cases.csv").open(encoding="utf-8") as file:
        expected = [row["expect"].split("|") for row in csv.DictReader(file)]
    return [
        tuple(sorted((tuple(features), place.rpartition(":")[2] in right) for place, features in evidence[lookup]))
        for lookup, right in zip(lookups, expected, strict=True)
    ]


def stages(case: Case) -> list[Case]:
    """The outranked places are weighed only if none of the others is right."""
    leading = tuple(one for one in case if OUTRANKED not in one[0])
    behind = tuple(one for one in case if OUTRANKED in one[0])
    return [leading] if any(is_right for _, is_right in leading) else [leading, behind]


def as_invented(case: Case) -> Case:
    """Adds evidence that takes up how much more often an invented row has a place, so that the real cities set that."""
    return tuple(((*features, "invented.singled_out" if SINGLED_OUT in features else "invented.other"), is_right) for features, is_right in case)


def odds(weights: Weights, features: Features) -> float:
    return math.exp(sum(weights.get(name, 0.0) for name in features))


def fit(cases: list[tuple[Case, float]]) -> Weights:
    """Maximises the penalised likelihood with Adam. Evidence against keeps a weight of at most 0, and the rest of at least 0."""
    counts: Counter[Case] = Counter()
    for case, weight in cases:
        for stage in stages(case):
            counts[stage] += weight
    counted = [(Counter(case), count) for case, count in counts.items()]
    patterns = {features for case in counts for features, _ in case}
    weights = dict.fromkeys(sorted({name for features in patterns for name in features}), 0.0) | {BASE: -5.0}
    mean, square = dict.fromkeys(weights, 0.0), dict.fromkeys(weights, 0.0)
    for step in range(1, STEPS + 1):
        known = {features: odds(weights, features) for features in sorted(patterns)}
        errors = dict.fromkeys(known, 0.0)
        for case, count in counted:
            total = 1 + sum(known[features] * times for (features, _), times in case.items())
            right = sum(known[features] * times for (features, is_right), times in case.items() if is_right)
            for (features, is_right), times in case.items():
                errors[features] += count * times * known[features] * (1 / total - (1 / right if is_right else 0))
        gradient = {name: RIDGE * weight * (name != BASE) for name, weight in weights.items()}
        for features, error in errors.items():
            for name in features:
                gradient[name] += error
        for name, slope in gradient.items():
            mean[name] += 0.1 * (slope - mean[name])
            square[name] += 0.01 * (slope**2 - square[name])
            weight = weights[name] - RATE * (1 - step / STEPS) * mean[name] / (math.sqrt(square[name] / (1 - 0.99**step)) + 1e-9)
            is_against = name.startswith(("base.", "against."))
            weights[name] = weight if name.startswith("invented.") else min(weight, 0.0) if is_against else max(weight, 0.0)
    return {name: weight for name, weight in weights.items() if not name.startswith("invented.")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("real", type=Path, nargs="+")
    parser.add_argument("--invented", type=Path, nargs="+", default=[])
    given = parser.parse_args()
    binary = given.binary.resolve()
    cases = [(case, 1.0) for city in given.real for case in judged(binary, city.resolve())]
    cases += [(as_invented(case), INVENTED_WEIGHT) for city in given.invented for case in judged(binary, city.resolve())]
    print("# Log odds. Written by examples/fit_weights.py. A level of brand or support means at least that level.")
    for name, weight in fit(cases).items():
        print(f"{name} {round(weight, 2) + 0.0:.2f}")


if __name__ == "__main__":
    main()
