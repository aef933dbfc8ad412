"""Score some of the cases, as in: python -m scripts.truth --seeds 100 ultimatum"""

import argparse
import re
import tempfile
from pathlib import Path

from scripts.truth import SEEDS, all_cases
from scripts.truth.scoring import print_scores, scored

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pattern", nargs="?", default="", help="a regular expression for 'family: name'")
parser.add_argument("--seeds", type=int, default=SEEDS)
parser.add_argument("--processes", type=int)
options = parser.parse_args()
cases = [case for case in all_cases() if re.search(options.pattern, f"{case.family}: {case.name}")]
with tempfile.TemporaryDirectory() as folder:
    for case, scores in scored(cases, options.seeds, Path(folder), options.processes):
        print_scores(case, scores)
