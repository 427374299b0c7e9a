#!/usr/bin/env python3
"""A robot command for examples/textbook-grasp.toml: one request on standard input, one answer on standard output.

Replace `try_grasp` with your robot's trial. Log to standard error, and stop the arm on SIGTERM.
"""

import json
import math
import random
import sys


def try_grasp(lateral_offset: float, approach_error: float) -> str:
    """Stands in for a robot: the closer to the centre, the likelier the grasp is to hold."""
    chance = 1 / (1 + math.exp(6 * (lateral_offset**2 + approach_error**2) - 3))
    luck = random.Random(f"{lateral_offset} {approach_error}").random()
    return "success" if luck < chance else "fail"


if __name__ == "__main__":
    features = json.load(sys.stdin)["features"]
    print(json.dumps({"label": try_grasp(features["lateral_offset"], features["approach_error"])}))
