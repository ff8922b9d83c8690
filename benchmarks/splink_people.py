"""Splink on the `historical` people, configured for them and trained without labels: `splink_people.py IN OUT`.

This runs in a Python of its own, which has `splink` and `pyarrow`. It writes each record's cluster.
"""

import sys

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

BLOCKS = [
    ("first_name", "surname"),
    ("surname", "dob"),
    ("first_name", "dob"),
    ("postcode_fake", "first_name"),
    ("postcode_fake", "surname"),
    ("postcode_fake", "dob"),
    ("dob", "birth_place"),
    ("first_name", "birth_place", "occupation"),
]

source, output = sys.argv[1:]
settings = SettingsCreator(
    link_type="dedupe_only",
    unique_id_column_name="id",
    blocking_rules_to_generate_predictions=[block_on(*columns) for columns in BLOCKS],
    comparisons=[
        compare.NameComparison("first_name"),
        compare.NameComparison("surname"),
        compare.DateOfBirthComparison("dob", input_is_string=True),
        compare.PostcodeComparison("postcode_fake"),
        compare.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
        compare.ExactMatch("occupation").configure(term_frequency_adjustments=True),
    ],
)
database = DuckDBAPI()
linker = Linker(database.register(duckdb.read_csv(source, all_varchar=True).to_arrow_table()), settings)
certain = [block_on("first_name", "surname", "dob"), block_on("surname", "postcode_fake")]
linker.training.estimate_probability_two_random_records_match(certain, recall=0.6)
linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=0)
for columns in (("first_name", "surname"), ("dob",)):
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(*columns))
scored = linker.inference.predict(threshold_match_probability=0.1)
clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(scored, threshold_match_probability=0.95)
clusters.as_duckdbpyrelation().select("id, cluster_id").write_csv(output)
