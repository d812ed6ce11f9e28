"""The command screen."""

import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def study():
    """Genotypes with gaps. The last column is the noisy parity of the carrier states of rs2 and rs5."""
    random = np.random.default_rng(0)
    X = random.binomial(2, 0.3, (400, 12))
    frame = pd.DataFrame(X, dtype="Int64").add_prefix("rs").mask(random.random(X.shape) < 0.02)
    frame["PHENOTYPE"] = 1 + ((X[:, 2] > 0) ^ (X[:, 5] > 0) ^ (random.random(len(X)) < 0.1))
    return frame


def test_a_plink_file_is_screened_without_its_identifiers(cli, study, tmp_path):
    people = pd.DataFrame({"FID": study.index // 2, "IID": study.index, "PAT": 0, "MAT": 0, "SEX": 1})
    study.loc[3, "PHENOTYPE"] = -9
    path = tmp_path / "study.raw"
    people.join(study.pop("PHENOTYPE")).join(study).to_csv(path, sep=" ", na_rep="NA", index=False)
    code, _, messages = cli("screen", path)
    assert code == 2 and "--drop-unlabelled" in messages

    code, output, messages = cli("screen", path, "--drop-unlabelled", "--json", "--top", 3)
    result = json.loads(output)
    assert code == 0 and "scanning 13 attributes" in messages
    assert [row["attribute"] for row in result["attributes"] if row["p_value"] < 0.01] == ["rs2", "rs5"]
    assert (result["pairs"][0]["first"], result["pairs"][0]["second"]) == ("rs2", "rs5")
    assert [len(rows) for rows in result.values()] == [3, 3, 3]

    code, _, messages = cli("screen", path, "--drop-unlabelled", "--groups", "FID")
    assert code == 0 and "takes 200 of 399 rows" in messages


def test_a_numeric_target_and_a_name_with_control_characters(cli, study, tmp_path):
    study["PHENOTYPE"] += np.random.default_rng(1).normal(0, 0.3, len(study))
    study.rename(columns={"rs2": "red\x1b[31m"}).to_csv(tmp_path / "study.tsv", sep="\t", index=False)
    code, output, messages = cli("screen", tmp_path / "study.tsv", "--order", 2)
    assert code == 0 and "as a quantity" in messages
    assert "red\\x1b[31m  rs5" in output and "\x1b" not in output
    assert "triples" not in output and output.endswith("2 attribute(s) have a corrected p-value of at most 0.05.\n")


@pytest.mark.parametrize(("flag", "value"), [("--top", 0), ("--order", 4), ("--seed", -1)])
def test_a_bad_flag_is_refused_before_the_file_is_read(cli, flag, value):
    code, output, messages = cli("screen", "absent.csv", flag, value)
    assert (code, output) == (2, "") and messages.startswith(f"error: {flag} must be")
