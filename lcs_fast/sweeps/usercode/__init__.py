"""Recognises the user's functions and operators, so that a stored run or a worker never stands for other code."""
