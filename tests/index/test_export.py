import json
import subprocess
import sys

import numpy as np
import pytest

from sapwood.errors import InvalidInput
from sapwood.index.export import Row, collection_name, write_collection

READ = """if True:
    import chromadb, json, sys
    (collection,) = chromadb.PersistentClient(sys.argv[1]).list_collections()
    found = collection.query([[1100, 1]], n_results=2000)
    print(json.dumps([collection.name, len(found["ids"][0]), collection.get(["0", "1"])]))"""


def row(number, **metadata):
    return Row(str(number), np.array([np.cos(number), np.sin(number)], "f4").tobytes(), f"text {number}", metadata)


def test_any_chroma_client_reads_the_text_and_metadata(tmp_path):
    rows = [row(0, lines=[1, 2], path=None, hits=3), *map(row, range(1, 1100))]
    assert write_collection(tmp_path / "out", "feat/x", rows) == "feat-x"
    output = subprocess.run([sys.executable, "-c", READ, "out"], cwd=tmp_path, capture_output=True, check=True).stdout
    name, count, first = json.loads(output)
    assert (name, count, first["documents"]) == ("feat-x", 1100, ["text 0", "text 1"])
    assert first["metadatas"] == [{"lines": "[1, 2]", "hits": 3}, None]


def test_a_folder_with_files_is_left_alone(tmp_path):
    (tmp_path / "mine").touch()
    with pytest.raises(InvalidInput, match="new or empty"):
        write_collection(tmp_path, "main", [row(0)])


def test_a_failed_export_leaves_nothing(tmp_path):
    def rows():
        yield row(0)
        raise OSError("interrupted")

    with pytest.raises(OSError, match="interrupted"):
        write_collection(tmp_path / "out", "main", rows())
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "legal"), [("é", "branch"), ("x", "branch-x"), ("10.0.0.1", "10-0-0-1"), ("_a..b/", "a-b")]
)
def test_names_are_made_legal(name, legal):
    assert collection_name(name) == legal
