"""The parts of `UCSClassifier`. Start with `fitting.py`, which learns a population, and `vote.py`."""
