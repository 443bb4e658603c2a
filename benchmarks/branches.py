"""What branches cost, and how well and how fast they answer, through the Python API.

    python benchmarks/branches.py [--quick] [cost] [recall] [depth] [large]

Vectors are synthetic clusters. It runs under a limit of 256 open files, and exits 1 if a figure misses its target.
"""

import argparse
import resource
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

import sapwood
from sapwood.index.metrics import distances

K = 10


class Data:
    def __init__(self, dimension):
        self.random = np.random.default_rng(7)
        self.centres = self.random.normal(size=(200, dimension))

    def vectors(self, count):
        centres = self.centres[self.random.integers(len(self.centres), size=count)]
        return (centres + self.random.normal(size=centres.shape) * 0.7).astype("f4")

    def fill(self, collection, count, prefix="base"):
        vectors, ids = self.vectors(count), [f"{prefix}-{number}" for number in range(count)]
        collection.ingest(vectors, ids=ids)
        return ids, vectors


def milliseconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def median_ms(action, arguments):
    return statistics.median(milliseconds(action, argument) for argument in arguments)


def report(label, value, unit="", most=float("inf"), least=0.0):
    met = least <= value <= most
    target = f"at most {most}" if most < float("inf") else f"at least {least}" if least else ""
    print(f"{label:<66}{value:>10.3f} {unit:<6}{target}{'' if met else '  MISSED'}", flush=True)
    return met


def used_bytes(folder):
    with closing(sqlite3.connect(folder / "sapwood.db")) as db:
        pages, free, size = (
            db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size


def cost(folder, data, scale):
    """Branch, checkpoint and rollback, as the base grows."""
    filled = 0
    for size in (10_000 // scale, 100_000 // scale):
        with sapwood.open(folder) as base:
            data.fill(base, size - filled, prefix=str(size))
        filled = size
        for fsync in (False, True):
            with sapwood.open(folder, fsync=fsync) as base:
                yield from operations(base, folder, data, size, fsync)


def operations(base, folder, data, size, fsync):
    where, most = (f"at {size:,} vectors, fsync=True", float("inf")) if fsync else (f"at {size:,} vectors", 0.5)
    names = [f"agent-{size}-{fsync}-{number}" for number in range(1000)]
    before = used_bytes(folder)
    yield report(f"branch {where}", median_ms(base.branch, names), "ms", most)
    yield report(f"size of a branch {where}", (used_bytes(folder) - before) / len(names), "bytes", 200)
    work, vector, marks, backs = base.open(names[0]), data.vectors(1)[0], [], []
    for name in names:
        marks.append(milliseconds(work.checkpoint, name))
        work.ingest([{"id": name, "vector": vector}])
        backs.append(milliseconds(work.rollback))
    yield report(f"checkpoint {where}", statistics.median(marks), "ms", most)
    yield report(f"rollback {where}", statistics.median(backs), "ms", most)


def recall(folder, data, scale):
    """Every branch adds, overrides and deletes, and is then compared with brute force over what it should see."""
    with sapwood.open(folder) as base:
        ids, vectors = data.fill(base, 20_000 // scale)
        edits = [edit(base, number, ids, data) for number in range(1000 // scale)]
        for label, nearest_deleted in (("", 0), (", the 100 nearest deleted", 100), (", the 200 nearest deleted", 200)):
            found = hidden = 0
            for branch, own, deleted in edits:
                query = data.vectors(1)[0]
                seen = dict(zip(ids, distances("cosine", vectors, query).tolist(), strict=True))
                seen.update(zip(own, distances("cosine", np.array([*own.values()]), query).tolist(), strict=True))
                ranked = sorted(seen.keys() - deleted, key=seen.get)
                branch.delete(ranked[:nearest_deleted])
                deleted.update(ranked[:nearest_deleted])
                hits = branch.query(query, K)
                found += len({hit.id for hit in hits} & set(ranked[nearest_deleted:][:K]))
                hidden += sum(hit.id in deleted or abs(hit.distance - seen.get(hit.id, 9)) > 1e-4 for hit in hits)
            yield report(f"recall@10, {len(edits):,} branches{label}", found / K / len(edits), least=0.99)
            yield report(f"hidden or outdated records returned{label}", hidden, most=0)


def edit(base, number, ids, data):
    branch = (base.fork if number % 2 else base.branch)(f"agent-{number}")
    chosen = data.random.choice(ids, 8, replace=False).tolist()
    own = dict(zip([*chosen[:3], *(f"own-{number}-{n}" for n in range(7))], data.vectors(10), strict=True))
    branch.ingest([*own.values()], ids=own.keys())
    branch.delete(chosen[3:])
    return branch, own, set(chosen[3:])


def depth(folder, data, scale):
    """Queries take turns with a plain collection in this process, which has the base's vectors and the same graph."""
    import chromadb

    with sapwood.open(folder) as base:
        ids, vectors = data.fill(base, 20_000 // scale)
        client = chromadb.PersistentClient(folder / "plain", settings=chromadb.Settings(anonymized_telemetry=False))
        plain = client.create_collection("plain", configuration={"hnsw": {"space": "cosine"}}, embedding_function=None)
        for start in range(0, len(ids), 5000):
            plain.add(ids=ids[start : start + 5000], embeddings=vectors[start : start + 5000])
        tip = base
        for level in range(1, 51):
            tip = tip.fork(f"level-{level}")
            data.fill(tip, 20, prefix=f"level-{level}")
            tip.delete(ids[level * 5 : level * 5 + 5])
            if level in (1, 50):
                pairs = [
                    (milliseconds(tip.query, query, K), milliseconds(lambda row: plain.query(row, n_results=K), query))
                    for query in data.vectors(500)
                ]
                ours, theirs = map(statistics.median, zip(*pairs, strict=True))
                yield report(
                    f"query at depth {level}, against {theirs:.2f} ms for plain Chroma", ours / theirs, "times", 1.5
                )
        client.close()


def large(folder, data, scale):
    """Reads and upkeep on a large store with many branches."""
    with sapwood.open(folder) as base:
        ids, _ = data.fill(base, 30_000 // scale)
        branch = [edit(base, number, ids, data) for number in range(200)][-1][0]
        queries = data.vectors(100)
        yield report(f"get, {len(ids):,} vectors and 200 branches", median_ms(branch.get, ids[:200]), "ms")
        yield report("query", median_ms(branch.query, queries), "ms")
        nothing = median_ms(lambda query: branch.query(query, where={"no": "match"}), queries[:5])
        yield report("query that must look at every record", nothing, "ms")
        yield report("diff", milliseconds(branch.diff), "ms")
        yield report("promote", milliseconds(branch.promote), "ms")
        yield report("compact", milliseconds(base.compact), "ms")


def main():
    parts = {part.__name__: part for part in (cost, recall, depth, large)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="by default, all")
    parser.add_argument("--dimension", type=int, default=384)
    parser.add_argument("--quick", action="store_true", help="a tenth of the size")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    print(
        f"{options.dimension} dimensions, cosine. Medians. A commit survives the death of the process (WAL, no fsync)."
    )
    met = []
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            met += parts[name](Path(folder), Data(options.dimension), 10 if options.quick else 1)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
