"""What Michigan-style learners share: a population of single classifiers, its statistics, deletion and the GA."""
