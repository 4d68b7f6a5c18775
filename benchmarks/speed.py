"""Time and memory beside scikit-learn: `python -m benchmarks.speed`."""

from sklearn import metrics as theirs
from sklearn.datasets import make_blobs

from benchmarks.timing import best_time, peak_memory, print_table
from clustersense import metrics as ours


def main() -> None:
    X, labels = make_blobs(20_000, 16, centers=8, random_state=0)
    runs = {
        "clustersense": lambda: ours.silhouette_score(X, labels),
        "scikit-learn": lambda: theirs.silhouette_score(X, labels),
    }
    rows = (
        (name, f"{best_time(run):.3f}", f"{peak_memory(run):.0f}") for name, run in runs.items()
    )
    print_table(["Exact silhouette, 20,000 × 16", "Seconds", "MiB"], rows)


if __name__ == "__main__":
    main()
