"""What a stored run holds, as its public tables give it."""

import hashlib
import json

_ROUNDED = 6


def fingerprints(frame):
    """For each column, how many rows it has and a hash of its values."""
    return {str(name): f"{len(frame)} {_hash(column)}" for name, column in frame.items()}


def _hash(column):
    """By way of JSON, so that pandas's choice of types does not count."""
    values = json.loads(column.to_json(orient="values", date_format="iso", date_unit="s", double_precision=_ROUNDED))
    plain = [int(each) if isinstance(each, float) and each.is_integer() else each for each in values]
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:12]
