from lcs_fast.io import LearningProblem as Problem  # MOVED  # noqa: F401
from lcs_fast.sweeps import table_files  # MOVED

read_dataset = lambda paths, name, tell: table_files.read_dataset(*paths, name, tell)  # MOVED  # noqa: E731
