# --- Scores: how many rows each one takes ---

# Above this the silhouette is estimated and Dunn is left out. Taste: all pairs take seconds.
EXACT_SILHOUETTE_ROWS = 50_000
# Taste: DBCV costs many times what the silhouette does, and a sample would change its value.
DBCV_ROWS = 10_000
# The largest cluster with which `evaluate` gives DBCV. Taste: its distances fit in 128 MB.
DBCV_CLUSTER_ROWS = 4000
# The sample that "seuclidean" and "mahalanobis" are fitted to. Taste: variances have settled.
METRIC_FITTING_ROWS = 20_000

# --- The estimated silhouette ---

# Rows that get a rough silhouette, rows that get an exact one, and the landmarks that the rough
# one is taken against. Taste; benchmarks/scale measures the error and the interval that result.
SILHOUETTE_POOL_ROWS = 100_000
SILHOUETTE_SCORED_ROWS = 2000
SILHOUETTE_LANDMARK_ROWS = 1000
# A small cluster's rows in the pool, and among the other two. Taste: enough for its own variance.
SILHOUETTE_LEAST_POOL_ROWS = 200
SILHOUETTE_LEAST_SCORED_ROWS = 40
# With many clusters, scored rows and landmarks grow to this many each. Taste: a mean needs a few.
SILHOUETTE_ROWS_PER_CLUSTER = 8

# --- The JSD score ---

# The quantiles at which a number is cut. Taste: four times the 64 groups that they merge into.
BIN_QUANTILES = 257
# The cells of a remote table's sample that may become bin edges. Taste: 4 MB to each worker.
BIN_EDGE_CANDIDATES = 500_000
# How often shuffled labels may get any feature named: the customary 5%.
JSD_FALSE_ALARMS = 0.05
# The linear penalty ends at this share of the rows, or this many if more. Taste;
# benchmarks/jsd_accuracy checks that the true partition then beats degenerate ones.
JSD_FULL_SIZE_SHARE = 0.05
JSD_FULL_SIZE_ROWS = 20

# --- Comparing two labelings ---

# The largest cross-table whose clusters are matched optimally. Taste: 32 MB when dense.
EXACT_MATCHING_CELLS = 4_000_000
# A main flow holds this share of both its clusters, or twice that of either. Taste: a cluster that
# splits in three or four is still told as a split.
MAIN_FLOW_SHARE = 0.25
# A cluster "held" if it shares this much with its successor. Taste: a clear majority.
HELD_OVERLAP = 0.7

# --- Do the labels come from fewer columns? ---
# All taste. A false alarm would excuse a poor clustering, so each bar is set high.

FEWER_COLUMNS_SILHOUETTE = 0.5  # clusters that score this are clearly apart: nothing dilutes them
FEWER_COLUMNS_ROWS = 1500  # the sample, of which all pairs are measured
FEWER_COLUMNS_CANDIDATES = 20  # the most columns that are tried
FEWER_COLUMNS_CLUSTERS = 100  # with more, the sample has too few rows of each
FEWER_COLUMNS_EXPLAINED = 0.05  # the share of a candidate's variance that the clusters explain
FEWER_COLUMNS_BY_CENTROIDS = 0.9  # the share of labels that the nearest centroid must give
FEWER_COLUMNS_BY_NEIGHBOURS = 0.95  # the same for the nearest row, which is easier to satisfy
FEWER_COLUMNS_NEARLY_ALL = 0.98  # a share of labels that needs no other evidence
FEWER_COLUMNS_CENTROID_GAIN = 0.01  # over all columns; less is a tie
FEWER_COLUMNS_NEIGHBOUR_GAIN = 0.05  # the same for the nearest row
FEWER_COLUMNS_SILHOUETTE_GAIN = 0.1  # how much the silhouette must rise,
FEWER_COLUMNS_SILHOUETTE_RATIO = 1.3  # and by what factor,
FEWER_COLUMNS_TIED_SILHOUETTE_RATIO = 1.5  # or by this one, after a tie
UNRELATED_TIMES_CHANCE = 3  # a column is unrelated up to this multiple of chance's share of it,
UNRELATED_SLACK = 0.002  # plus this much, as chance's share vanishes in a large table

# --- Pitfalls: when a result warns ---

# A cluster is tiny below so many rows, or below this share of the clustered rows. Each bar drops to
# the mean size over its divisor. Taste: where all clusters are small, none stands out.
TINY_CLUSTER_ROWS = 10
TINY_CLUSTER_ROWS_DIVISOR = 2
TINY_CLUSTER_SHARE = 0.01
TINY_CLUSTER_SHARE_DIVISOR = 10
# The share of rows that are noise. Taste: the scores then overlook a fifth of the table.
MUCH_NOISE_SHARE = 0.2
# The share of rows in which a column repeats the labels. Taste: allows for a few edits.
LABEL_COPY_SHARE = 0.99
# The mean weight that the size penalty leaves. Taste: a tenth of the score is worth a word.
MARKED_DOWN_WEIGHT = 0.9
# A column dominates with this share of the variance; or with most of it, if that is so many times
# the median column's. Taste: five times the spread suggests other units.
DOMINANT_VARIANCE_SHARE = 0.9
DOMINANT_TIMES_MEDIAN = 25
# Taste: where the silhouette's reading becomes "clearly apart".
HIGH_SILHOUETTE = 0.5
# Beside a high silhouette, no feature explains the clusters. Taste: short of "distinct".
LOW_JSD = 0.25
# Silhouette and DBCV disagree if the first is low and the second is high and well above it, or
# the first is high and the second low. Taste: far enough apart that they read differently.
LOW_SILHOUETTE = 0.4
HIGH_DBCV = 0.25
DBCV_LEAD = 0.1
LOW_DBCV = -0.3
