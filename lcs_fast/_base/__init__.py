"""What every layer needs: validation, parameters, limits, safe text and the pacing of loops."""
