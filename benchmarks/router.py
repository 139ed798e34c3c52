"""The keyless router on the Berkeley Function Calling Leaderboard's simple and irrelevance cases.

    python -m benchmarks.router --data DATA [--half dev]

Tools have their descriptions and no examples. Each request is offered its own tool and nine drawn at
random from its half. The router was tuned on the dev half.
"""

import argparse
import inspect
import json
import random
import time
import zlib
from collections import Counter
from pathlib import Path

from sayback.minds.router.choice import Chooser
from sayback.minds.router.reading import read_request
from sayback.minds.router.wording import request_in
from sayback.tools import Parameter, Tool

TYPES = {"string": str, "integer": int, "float": float, "boolean": bool}
DRAWS = 5


def load(data, half):
    """Cases that share a tool's name fall in the same half."""
    lines = (data / "text/function_calls.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    return [c for c in cases if zlib.crc32(c["function"][0]["name"].encode()) % 2 == (half == "test")]


def as_tool(function):
    schema = function["parameters"]
    parameters = tuple(
        Parameter(
            name,
            TYPES.get(described["type"], dict),
            default=inspect.Parameter.empty if name in schema.get("required", ()) else None,
            description=described.get("description", ""),
        )
        for name, described in schema["properties"].items()
    )
    return Tool(print, function["name"], function["description"], parameters)


def verdict(choice, right):
    if choice is None:
        return "declined"
    which = "the right" if choice.tool is right else "a wrong"
    return f"{'picked' if choice.sure else 'asked about'} {which} tool"


def argument_verdicts(tool, request, truth):
    found = read_request(tool, request, {})
    for parameter in tool.parameters:
        accepted = [str(value).lower().removesuffix(".0") for value in truth.get(parameter.name, ())]
        if parameter.name in found:
            yield "right" if str(found[parameter.name].value).lower() in accepted else "wrong"
        elif parameter.required:
            yield "asked for"


def measure(cases):
    rng = random.Random(0)
    tools = [as_tool(case["function"][0]) for case in cases]
    tables = {
        name: Counter() for name in ("best of ten", "a tool fits", "its one tool does not fit", "arguments")
    }
    tables["none of ten is its tool"] = Counter()
    seconds = []
    for case, own in zip(cases, tools, strict=True):
        request = request_in(case["question"][0][-1]["content"])
        if not case["ground_truth"]:
            tables["its one tool does not fit"][verdict(Chooser([own]).choose(request), None)] += 1
            continue
        tables["arguments"].update(argument_verdicts(own, request, case["ground_truth"][0][own.name]))
        for _ in range(DRAWS):
            others = rng.sample([tool for tool in tools if tool.name != own.name], 10)
            chooser = Chooser([*others[:9], own])
            tables["best of ten"]["right" if chooser.scores(request).argmax() == 9 else "wrong"] += 1
            began = time.process_time()
            tables["a tool fits"][verdict(chooser.choose(request), own)] += 1
            seconds.append(time.process_time() - began)
            tables["none of ten is its tool"][verdict(Chooser(others).choose(request), None)] += 1
    return tables, sorted(seconds)[len(seconds) // 2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", choices=("dev", "test"), default="test")
    given = parser.parse_args()
    tables, seconds = measure(load(given.data, given.half))
    for name, counts in tables.items():
        shares = ", ".join(f"{what} {count / counts.total():.1%}" for what, count in counts.most_common())
        print(f"{name} (n={counts.total()}): {shares}")
    print(f"median CPU time of a choice: {seconds * 1000:.1f} ms")


if __name__ == "__main__":
    main()
