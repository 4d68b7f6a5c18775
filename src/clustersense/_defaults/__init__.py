"""Every default, budget, threshold and limit, each with where it comes from.

A source is a paper, a benchmark in `benchmarks/`, or taste: a choice that no measurement settles.
Sizes that only tune a kernel, and change no result, stay beside that kernel.
"""

from clustersense._defaults.a import *  # noqa: F403
from clustersense._defaults.b import *  # noqa: F403
from clustersense._defaults.c import *  # noqa: F403
from clustersense._defaults.d import *  # noqa: F403

# --- Defaults of public arguments ---

ALPHA = (
    0.3  # the JSD's weight against silhouette. benchmarks/tuning: most of the gain, at little cost
)
TOP_FEATURES = 3  # taste: as many reasons as one sentence can carry
SPLIT_KS = range(2, 13)  # taste: more segments than people act on
ALL_KS = range(1, 13)  # the same, where "no groups" is an answer
SEGMENT_MIN_SIZE = 5  # rows. Taste: a smaller cluster has no border to measure
TUNE_MIN_SIZE = 0.02  # a share. Taste: a cut that is smaller is an outlier, not a segment
GAP_REFERENCES = 20  # taste: the gap's standard error has settled by then
SWEEP_RESAMPLES = 20  # taste: as many as there are references
STABILITY_RESAMPLES = 100  # as R's clusterboot
STRUCTURE_REFERENCES = 19  # the fewest with which a rank test can reach 5%

# --- Limits: input past these is refused. docs/limits.md gives the reason for each ---

MAX_TABLE_COLUMNS = 100_000
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MAGNITUDE = 1e100
MAX_CLUSTERS = 10_000
MAX_BIN_COUNTS = 500_000_000
MAX_PRECOMPUTED_ROWS = 100_000
MAX_K_VALUES = 200
MAX_CANDIDATES = 10_000

# --- Reading a table ---

KEPT_ROWS = (
    20_000  # a result's own sample. benchmarks/explanations: a rule's precision is within 0.02
)
LEAST_SAMPLED_PER_CLUSTER = 20  # taste: enough to draw and to describe it
REMOTE_SAMPLE_ROWS = 50_000  # as many as get an exact silhouette
REMOTE_SAMPLE_CELLS = 10_000_000  # 80 MB
MOST_TERMS = 50_000  # per text column. benchmarks/explanations: well under 1 GiB
LEAST_TERM_ROWS = 3  # taste: a rarer word describes no cluster

# --- Spaces ---

MOST_SLOTS = 25  # rarer levels share one coordinate. Taste: a postcode must not add a thousand
SKEWED = 1.0  # the skewness above which "log" takes a logarithm: the usual "highly skewed"
