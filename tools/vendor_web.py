"""Refresh the font and the world map from the npm registry: python tools/vendor_web.py. It needs npm."""

import io
import json
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from itertools import accumulate, pairwise
from math import dist
from pathlib import Path

from firststory.results.basemap import OUTLINES, WIDTH, project

VENDOR = Path(__file__).parents[1] / "src/firststory/web/static/vendor"
FONT, ATLAS = "@fontsource-variable/newsreader@5.3.1", "world-atlas@2.0.2"
SHORTEST_STEP = 2.5
"""In map units, of which a degree of longitude has ten."""

Point = tuple[float, float]


def files_of(package: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", "--ignore-scripts", package], cwd=folder, check=True)
        with tarfile.open(fileobj=io.BytesIO(next(Path(folder).iterdir()).read_bytes())) as archive:
            return {
                one.name.removeprefix("package/"): archive.extractfile(one).read() for one in archive if one.isfile()
            }


def rings(topology: dict) -> Iterator[list[Point]]:
    """Each outline of a country in degrees. Borders are thinned as TopoJSON's shared arcs, so neighbours still meet."""
    (x_scale, y_scale), (west, south) = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = []
    for steps in topology["arcs"]:
        xs, ys = (accumulate(axis) for axis in zip(*steps, strict=True))
        arcs.append(thinned([(x * x_scale + west, y * y_scale + south) for x, y in zip(xs, ys, strict=True)]))
    for country in topology["objects"]["countries"]["geometries"]:
        if country["properties"]["name"] != "Antarctica":
            for polygon in country["arcs"] if country["type"] == "MultiPolygon" else [country["arcs"]]:
                for ring in polygon:
                    yield [point for arc in ring for point in (arcs[arc] if arc >= 0 else arcs[~arc][::-1])]


def thinned(points: list[Point]) -> list[Point]:
    kept = points[:1]
    for point in points[1:-1]:
        if dist(project(*point), project(*kept[-1])) >= SHORTEST_STEP:
            kept.append(point)
    return [*kept, points[-1]]


def outline(ring: list[Point]) -> str:
    # Russia and Fiji cross the antimeridian, and go on past the map's edge rather than back across it.
    crosses = any(abs(one[0] - other[0]) > 180 for one, other in pairwise(ring))
    points = [tuple(map(round, project(lon % 360 if crosses else lon, lat))) for lon, lat in ring]
    steps = [f"{x2 - x1} {y2 - y1}" for (x1, y1), (x2, y2) in pairwise(points) if (x1, y1) != (x2, y2)]
    return f"M{points[0][0]} {points[0][1]}l{' '.join(steps)}z".replace(" -", "-") if len(steps) > 2 else ""


def main() -> None:
    font, atlas = files_of(FONT), files_of(ATLAS)
    shutil.rmtree(VENDOR, ignore_errors=True)
    VENDOR.mkdir()
    for subset in ("latin", "latin-ext"):
        (VENDOR / f"newsreader-{subset}.woff2").write_bytes(font[f"files/newsreader-{subset}-opsz-normal.woff2"])
    land = "".join(map(outline, rings(json.loads(atlas["countries-50m.json"]))))
    OUTLINES.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {WIDTH // 2}">\n'
        f"<!-- Natural Earth's countries, from {ATLAS} -->\n"
        f'<path id="land" vector-effect="non-scaling-stroke" d="{land}"/>\n</svg>\n'
    )
    (VENDOR / "newsreader.LICENSE").write_bytes(font["LICENSE"])
    OUTLINES.with_name("world-atlas.LICENSE").write_bytes(atlas["LICENSE"])


if __name__ == "__main__":
    main()
