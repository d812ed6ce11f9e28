"""The local search that follows the genetic algorithm. Start reading at `run.py`."""
