"""The long form of the fault test: SIGKILL at random moments, under load. It fails if anything is lost or torn.

python benchmarks/faults.py [--kills 200] [--seed 1]
"""

import argparse

from rig import throwaway_repo
from storm import Storm


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with throwaway_repo() as repo:
        happened = Storm(repo, options.seed).run(options.kills)
    print(", ".join(f"{count:,} {name}" for name, count in happened.items()))
    print("No event was lost or applied twice, no operation was half applied, and no process was left.")


if __name__ == "__main__":
    main()
