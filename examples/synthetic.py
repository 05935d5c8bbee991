"""Synthetic ICU stays, for the examples and the tests. No real patient is behind any of them.

Run `python examples/synthetic.py` to write the files in this folder again.
"""

import json
from pathlib import Path

import numpy as np

from sepsiscast.schema.variables import LABEL, LABEL_LEAD, NAMES

# Variable -> usual level, spread, shift at onset, chance of being measured in an hour, decimals.
_COURSES = {
    "HR": (82, 11, 20, 0.92, 0),
    "O2Sat": (97, 1.3, -2, 0.9, 0),
    "Temp": (36.8, 0.4, 1.2, 0.35, 1),
    "SBP": (124, 14, -14, 0.88, 0),
    "MAP": (83, 9, -10, 0.88, 0),
    "DBP": (63, 8, -7, 0.7, 0),
    "Resp": (18, 2.5, 5, 0.85, 0),
    "FiO2": (0.4, 0.04, 0.12, 0.02, 2),
    "BUN": (20, 4, 8, 0.06, 0),
    "Creatinine": (1.1, 0.2, 0.5, 0.06, 2),
    "Glucose": (128, 20, 15, 0.16, 0),
    "Lactate": (1.6, 0.3, 1.3, 0.03, 1),
    "Potassium": (4.1, 0.4, 0, 0.09, 1),
    "Hgb": (10.8, 1.4, -0.4, 0.07, 1),
    "WBC": (10, 2, 5, 0.06, 1),
    "Platelets": (210, 40, -35, 0.06, 0),
}
COLUMNS = [*NAMES, LABEL]


def make_stay(random: np.random.Generator, hours: int, *, septic: bool) -> np.ndarray:
    """Shape (hours, 41), labels last. A septic stay ends 3 hours after onset, like the challenge's."""
    stay = np.full((hours, len(COLUMNS)), np.nan)
    clock = np.arange(1, hours + 1)
    onset = hours - 3
    illness = np.clip((clock - onset + 16) / 16, 0, 1.1) * random.uniform(0.2, 1.4) * septic
    illness = illness + random.exponential(0.15)  # Some patients are unwell without sepsis.
    for name, (level, spread, shift, chance, decimals) in _COURSES.items():
        values = level + spread * (0.8 * random.normal() + 0.5 * random.normal(size=hours)) + shift * illness
        values = np.clip(values, level / 4, 100 if name == "O2Sat" else np.inf).round(decimals)
        measured = random.random(hours) < chance * (1 + 2 * illness * (chance < 0.1))
        stay[measured, COLUMNS.index(name)] = values[measured]
    medical = random.integers(2)
    stay[:, COLUMNS.index("Age") : -2] = (
        random.integers(20, 90),
        random.integers(2),
        medical,
        1 - medical,
        -random.integers(1, 60),
    )
    stay[:, -2] = clock
    stay[:, -1] = septic & (clock >= onset - LABEL_LEAD)
    return stay


def make_stays(count: int, seed: int = 0, *, septic_every: int = 5, cut_off: bool = False) -> list[np.ndarray]:
    """With `cut_off`, nearly all non-septic records end between hours 36 and 59, as in the public data."""
    random = np.random.default_rng(seed)
    stays = []
    for number in range(count):
        septic, hours = number % septic_every == 0, 8 + min(int(random.exponential(40)), 300)
        if cut_off and not septic and random.random() < 0.95:
            hours = min(hours, int(random.integers(36, 60)))
        stays.append(make_stay(random, hours, septic=septic))
    return stays


def as_text(rows: np.ndarray, header: list[str] = COLUMNS, separator: str = "|") -> str:
    lines = [header, *([f"{value:.10g}".replace("nan", "NaN") for value in row] for row in rows)]
    return "".join(separator.join(line) + "\n" for line in lines)


def write_folder(folder: Path, stays: list[np.ndarray], prefix: str = "synthetic") -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number, stay in enumerate(stays, 1):
        (folder / f"{prefix}{number:03}.psv").write_text(as_text(stay))
    return folder


def _hospital_rows(stays: list[np.ndarray], prefix: str) -> list[dict[str, object]]:
    """As a hospital might export them: its own names, creatinine in umol/L, and the onset for a label."""
    rows: list[dict[str, object]] = []
    for number, stay in enumerate(stays, 1):
        for hour in stay:
            values = dict(zip(COLUMNS, hour.tolist(), strict=True))
            values["Creatinine"] = np.round(values["Creatinine"] * 88.42)
            row: dict[str, object] = {"patient": f"{prefix}{number:03}"}
            for name in ("ICULOS", *_COURSES, "Age"):
                row["HeartRate" if name == "HR" else name] = None if np.isnan(values[name]) else values[name]
            rows.append(row | {"SepsisOnset": len(stay) - 3 if stay[-1, -1] else None})
    return rows


def main() -> None:
    here = Path(__file__).parent
    write_folder(here, make_stays(20, seed=3, septic_every=4, cut_off=True))
    hospital = here / "hospital"
    hospital.mkdir(exist_ok=True)
    for name, count, seed in (("export", 200, 1), ("later", 100, 2)):
        rows = _hospital_rows(make_stays(count, seed), f"synthetic-{name}-")
        cells = [[f"{cell:g}" if isinstance(cell, float) else str(cell or "") for cell in row.values()] for row in rows]
        (hospital / f"{name}.csv").write_text("".join(",".join(line) + "\n" for line in [list(rows[0]), *cells]))
    feed = sorted(_hospital_rows(make_stays(3, seed=5), "synthetic-live-"), key=lambda row: str(row["ICULOS"]).zfill(9))
    lines = [{key: value for key, value in row.items() if value is not None and key != "SepsisOnset"} for row in feed]
    (hospital / "feed.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines[:30]))


if __name__ == "__main__":
    main()
