"""The memetic search that follows the genetic algorithm. Start reading at `run.py`."""
