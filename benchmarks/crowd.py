"""300 simulated people join by the sign-up link, rate 40 pairs each as the page does, and partly walk away."""

import sys
import time
from collections import Counter
from pathlib import Path

from common import measure

from paraloom import Project

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.crowds import ratings_per_pair, set_consent, simulate_crowd
from support.projects import add_pairs, configure, exported

PAIRS, RATERS, PEOPLE, CAP = 2600, 4, 300, 40


def crowd(work: Path) -> None:
    with Project.init(work / "crowd", "en", raters=RATERS) as project:
        add_pairs(project, PAIRS)
        set_consent(project)
        configure(project, "study", completion="DONE42")
        began = time.process_time()
        workers = simulate_crowd(project, PEOPLE, CAP, walk_away=0.25, at_once=60, seed=0)
        seconds = time.process_time() - began
        sizes, payments = ratings_per_pair(exported(project, "ratings")), project.payments()
    given, counted = sum(each.ratings for each in payments), sum(size * pairs for size, pairs in sizes.items())
    print(f"Came: {len(workers)}. Joined: {len(payments)}. {dict(Counter(each.status for each in payments))}")
    print(f"Pairs by their number of counted ratings: {dict(sizes)}. Surplus ratings: {given - counted}.")
    print(f"CPU for each rating, with the simulated browsers: {1000 * seconds / given:.1f} ms")
    if sizes != {RATERS: PAIRS}:
        sys.exit("Some pair does not have exactly its number.")


if __name__ == "__main__":
    measure(crowd)
