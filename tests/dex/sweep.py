"""sweep.py [COUNT [FIRST_SEED]]: holds dexcheck's errors against the aborts of real ART."""

import dataclasses
import json
import sys
import tempfile
from pathlib import Path

import harness
import real_art
from pairs import Pair

MOST_FALSE_ERRORS = 0.1


@dataclasses.dataclass
class Outcome:
    pair: Pair
    predicted: set  # the versions of ART for which dexcheck has an error
    aborted: set
    faulted: bool = False


def named_versions(text):
    """Those of the rig's versions that are in `aborts_on`."""
    return {10} if text.startswith("9 to 12L") else {
        version for version in harness.ART_VERSIONS if version >= int(text.rstrip("+"))}


def predict(order, host, plugin):
    result = harness.run([harness.HEADROOM, "dexcheck", "--json", "--order", order, host, plugin])
    errors = [each for each in json.loads(result.stdout)["findings"] if each["level"] == "error"]
    assert result.returncode == (1 if errors else 0)
    return set().union(*(named_versions(each["aborts_on"]) for each in errors))


def sweep(seeds, folder):
    pairs = [Pair.of(seed) for seed in seeds]
    jars = [pair.write(folder) for pair in pairs]
    real_art.build([jar for both in jars for jar in both])
    files = [both if pair.order == "child-first" else both[::-1] for pair, both in zip(pairs, jars)]
    outcomes = [Outcome(pair, predict(pair.order, *both), set()) for pair, both in zip(pairs, files)]
    devices = {version: real_art.Device(version) for version in harness.ART_VERSIONS}
    for outcome, (shadowed, _), both in zip(outcomes, jars, files):
        for version, device in devices.items():
            odex = device.compile(shadowed, device.train(shadowed))
            result = device.run(outcome.pair.order, *both)
            if any(message in result.stderr for message in real_art.ABORTS):
                outcome.aborted.add(version)
            elif result.returncode != 0:
                # Compiled code has used a vtable slot or a constant of the wrong copy.
                assert any(sign in result.stderr for sign in real_art.FAULTS), (
                    outcome, result.stderr[-4000:])
                outcome.faulted = True
            odex.unlink()
            odex.with_suffix(".vdex").unlink()
    return outcomes


def misses(outcomes):
    return [each for each in outcomes if each.aborted and not each.predicted]


def false_errors(outcomes):
    return [each for each in outcomes if each.predicted and not each.aborted]


def print_row(label, outcomes):
    counts = [len(outcomes), *(sum(version in each.aborted for each in outcomes)
                               for version in harness.ART_VERSIONS),
              sum(bool(each.predicted) for each in outcomes), len(misses(outcomes)),
              len(false_errors(outcomes)), sum(each.faulted for each in outcomes)]
    print(f"| {label} | {' | '.join(map(str, counts))} |")


def main(count=400, first=0):
    with tempfile.TemporaryDirectory() as folder:
        outcomes = sweep(range(first, first + count), Path(folder))
    print("| Pairs | Count | ART 10 aborts | ART 14 aborts | Errors | Missed | Errors with no abort |"
          " Crash or hang |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    print_row("**All**", outcomes)
    for factor in ["order", "call", "inheritance", "size", "try_block", "dex_file", "winner"]:
        for value in sorted({getattr(each.pair, factor) for each in outcomes}):
            print_row(f"{factor.replace('_', ' ').capitalize()}: {value}",
                      [each for each in outcomes if getattr(each.pair, factor) == value])
    unnamed = [each for each in outcomes if each.predicted and each.aborted - each.predicted]
    print(f"\n{len(unnamed)} of the errors also abort on a version that their finding does not name.")
    for each in misses(outcomes) + false_errors(outcomes) + unnamed:
        print(each, file=sys.stderr)
    errors = sum(bool(each.predicted) for each in outcomes)
    return bool(misses(outcomes)) or len(false_errors(outcomes)) > MOST_FALSE_ERRORS * errors


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
