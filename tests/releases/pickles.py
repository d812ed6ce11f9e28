"""How a release's pickles of the engines and their parts were made. Never replace them.

At each release, add them with: python -m tests.releases.pickles tests/releases/COMMIT
"""

import json
import pickle
import sys
from pathlib import Path

from tests.stored import recipes

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    models = {name: make() for name, make in recipes.MODELS.items()}
    xcsf, gassist = models["xcsf"], models["gassist"]
    parts = [xcsf.params, xcsf.population, xcsf.curve, gassist.params, gassist.decision_list, gassist.history]
    for name, content in (models | {"parts": parts}).items():
        with (folder / f"{name}.pickle").open("xb") as stream:
            pickle.dump(content, stream)
    answers = {name: model.predict(recipes.inputs(name)[:20]).tolist() for name, model in models.items()}
    answers["xcsf resumed"] = xcsf.learn(recipes.X, recipes.VALUES)[-5:].tolist()
    (folder / "pickled.json").write_text(json.dumps(answers) + "\n")
