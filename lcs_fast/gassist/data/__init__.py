"""From a training set to the packed table that lists are scored on."""
