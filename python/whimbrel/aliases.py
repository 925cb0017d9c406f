"""Names for the plain tuples that the binding takes and gives."""

Triple = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w
Sighting = tuple[str, float, list[float]]  # Class, score, and left, top, right, bottom.
