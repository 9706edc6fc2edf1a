#!/usr/bin/env python3
"""Fits the weights of the match probability, and validates them by holding out each city in turn.

    examples/fit_weights.py target/release/enrich fixtures/accuracy/fit/*/ > src/matching/weights.txt

Each folder is one city. It holds places.csv, and cases.csv with a list's columns and `expect`: the right place's id,
several joined by |, or nothing if it is not among the places. The binary judges the cases and logs its evidence, which
does not depend on the weights. The model is the conditional logit of src/matching/probability.rs.
"""

import csv
import json
import math
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

Features = tuple[str, ...]
Case = tuple[tuple[Features, bool], ...]
"""Each candidate's evidence, and whether it is the right place."""
Weights = dict[str, float]

BASE = "base.candidate"
CHOSEN = "for.chosen"
RIDGE = 0.3
"""The penalty on squared weights, which keeps rare evidence from getting a large one."""
STEPS = 400
RATE = 0.1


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
    """A chosen place is weighed by itself, and the others only if it is wrong."""
    chosen = tuple(one for one in case if CHOSEN in one[0])
    others = tuple(one for one in case if CHOSEN not in one[0])
    return [chosen] if chosen and chosen[0][1] else [chosen, others] if chosen else [others]


def odds(weights: Weights, features: Features) -> float:
    return math.exp(sum(weights.get(name, 0.0) for name in features))


def fit(cases: list[Case]) -> Weights:
    """Maximises the penalised likelihood with Adam. Evidence against keeps a weight of at most 0, and the rest of at least 0."""
    counted = [(Counter(case), count) for case, count in Counter(stage for case in cases for stage in stages(case)).items()]
    patterns = {features for case in cases for features, _ in case}
    weights = dict.fromkeys(sorted({name for features in patterns for name in features}), 0.0) | {BASE: -8.0}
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
            weights[name] = min(weight, 0.0) if name.startswith(("base.", "against.")) else max(weight, 0.0)
    return weights


def miscalibration(weights: Weights, cases: list[Case]) -> float:
    """How far the best candidate's probability is from how often it is right, over ten bins weighted by size."""
    gaps: dict[int, float] = defaultdict(float)
    for case in (stages(case)[0] for case in cases if case):
        all_odds = [odds(weights, features) for features, _ in case]
        best = max(all_odds)
        equals = [is_right for (_, is_right), own in zip(case, all_odds) if own == best]
        probability = best / (1 + sum(all_odds))
        gaps[int(probability * 10)] += probability - sum(equals) / len(equals)
    return sum(map(abs, gaps.values())) / sum(map(bool, cases))


def main(binary: str, folders: list[str]) -> None:
    cities = {Path(folder).name: judged(Path(binary).resolve(), Path(folder).resolve()) for folder in folders}
    weights = fit([case for cases in cities.values() for case in cases])
    print("# Log odds. Written by examples/fit_weights.py. A level of brand, branch, address or position means at least that level.")
    for name, weight in weights.items():
        print(f"{name} {round(weight, 2) + 0.0:.2f}")
    for name, cases in cities.items() if len(cities) > 1 else []:
        held_out = fit([case for other, others in cities.items() if other != name for case in others])
        print(f"{name}: {len(cases)} cases, miscalibration {miscalibration(weights, cases):.3f}, held out {miscalibration(held_out, cases):.3f}", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
