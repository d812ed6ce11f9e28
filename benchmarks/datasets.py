"""The public tables of the accuracy comparisons, read from the folder that LCS_FAST_DATA names."""

import os
from pathlib import Path

import pandas as pd

from lcs_fast.io import read_table

CLASSIFICATION = {
    "bre": ["breast-w.arff"],
    "ion": ["ionosphere.arff"],
    "pim": ["diabetes.arff"],
    "pen": ["pendigits.arff"],
    "sat": ["sat.trn", "sat.tst"],
    "thy": ["ann-train.data", "ann-test.data"],
    "vote": ["vote.arff"],
    "mushroom": ["mushroom.arff"],
    "soybean": ["soybean.arff"],
    "credit-g": ["credit-g.arff"],
    "hypothyroid": ["hypothyroid.arff"],
    "letter": ["letter.arff"],
    "optdigits": ["optdigits.arff"],
    "waveform": ["waveform5000.arff"],
    "spambase": ["spambase.arff"],
    "sick": ["sick.arff"],
    "glass": ["glass.arff"],
    "car": ["car.arff"],
    "balance": ["balance.scale.arff"],
}
# The estimators' defaults were chosen without these.
KEPT_ASIDE = ("ion", "sat", "mushroom", "hypothyroid", "letter", "optdigits", "balance")
KEPT_ASIDE += ("concrete", "puma32H", "2dplanes", "autompg")
REGRESSION = {
    "airfoil": ["airfoil_self_noise.dat"],
    "concrete": ["Concrete_Data.csv"],
    "power plant": ["Folds5x2_pp.csv"],
    "kin8nm": ["kin8nm.arff"],
    "abalone": ["abalone.arff"],
    "cal.housing": ["cal.housing.arff"],
    "pol": ["pol.arff"],
    "puma32H": ["puma32H.arff"],
    "2dplanes": ["2dplanes.arff"],
    "bank32nh": ["bank32nh.arff"],
    "autompg": ["autompg.arff"],
}


def load(name):
    """The inputs as a DataFrame, and the last column as an array."""
    if "LCS_FAST_DATA" not in os.environ:
        raise SystemExit("Set LCS_FAST_DATA to the folder with the data sets; docs/results/accuracy.md lists them.")
    folder = Path(os.environ["LCS_FAST_DATA"])
    files = (CLASSIFICATION | REGRESSION)[name]
    frame = pd.concat([read_table(next(folder.rglob(file))).frame for file in files], ignore_index=True)
    return frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()
