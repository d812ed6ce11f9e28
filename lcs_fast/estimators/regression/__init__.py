"""The parts of `XCSFRegressor`. Start reading at `fitting.py`."""
