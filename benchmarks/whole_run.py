"""The whole command beside pyvi or nltk and scikit-learn: time, memory and agreement with the true topics."""

import json
import tempfile
from functools import partial
from pathlib import Path

from sklearn.metrics import adjusted_mutual_info_score

from benchmarks import common


def compare(name: str, rows: list[dict[str, str]], folder: Path) -> None:
    texts, truth = [row["text"] for row in rows], [row["label"] for row in rows]
    path, k = common.write_jsonl(folder / "documents.jsonl", texts), len(set(truth))
    (files := folder / "files").mkdir()
    for number, text in enumerate(texts):
        (files / f"{number:06}.txt").write_bytes(text.encode())
    common.output_of(common.cluster_command(path, k))  # compiles the kernels
    for who, command, repeats, parse in (
        ("docclust", common.cluster_command(path, k), 3, common.nearest_in),
        ("docclust, a file each", common.cluster_command(files, k), 3, common.nearest_in),
        ("peer", common.peer_command("kmeans", path, common.language_of(texts), k), 1, json.loads),
    ):
        seconds, printed = common.timed(partial(common.output_of, command), repeats)
        score = adjusted_mutual_info_score(truth, parse(printed))
        print(
            f"{name:14} {who:22} {seconds:6.2f} s {common.peak_megabytes(command):5.0f} MB  AMI {score:.3f}", flush=True
        )


def main() -> None:
    parser = common.data_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=["vntc10", "20ng"])
    arguments = parser.parse_args()
    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, common.load_rows(arguments.data, name), Path(folder))


if __name__ == "__main__":
    main()
