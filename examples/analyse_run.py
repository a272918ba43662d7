"""Did an attack slow confirmation? Honest transactions, by the ten seconds in which they were issued.

tanglebed run --out results/example
python examples/analyse_run.py results/example
"""

import sys
from pathlib import Path

import polars as pl

transactions = pl.read_csv(Path(sys.argv[1], "transactions.csv"), infer_schema_length=None)
wait = pl.col("last_confirmed_s").cast(pl.Float64) - pl.col("issued_s")

print(
    transactions.filter(honest=True, kind="valid")
    .group_by(from_s=pl.col("issued_s") // 10 * 10)
    .agg(transactions=pl.len(), confirmed=wait.count(), median_s=wait.median(), longest_s=wait.max())
    .sort("from_s")
    .write_csv(float_precision=2)
)
