"""Every feature of a stay's last hour, worked out from its whole history with no running state."""

import numpy as np
import pandas as pd

from examples.synthetic import COLUMNS

VITALS, LABS = COLUMNS[:8], COLUMNS[8:34]
# The published charts, as (upper edge, points).
NEWS_CHART = {
    "Resp": [(8, 3), (11, 1), (20, 0), (24, 2), (np.inf, 3)],
    "O2Sat": [(91, 3), (93, 2), (95, 1), (np.inf, 0)],
    "Temp": [(35, 3), (36, 1), (38, 0), (39, 1), (np.inf, 2)],
    "SBP": [(90, 3), (100, 2), (110, 1), (219, 0), (np.inf, 3)],
    "HR": [(40, 3), (50, 1), (90, 0), (110, 1), (130, 2), (np.inf, 3)],
}
SOFA_STEPS = {"Creatinine": [1.2, 2.0, 3.5, 5.0], "Bilirubin_total": [1.2, 2.0, 6.0, 12.0]}


def hours_since(happened):
    found = np.flatnonzero(happened)
    return len(happened) - 1 - found[-1] if len(found) else np.inf


def decayed(amounts, decay):
    return float(np.sum(np.asarray(amounts) * decay ** np.arange(len(amounts))[::-1]))


def running_mean(amounts, least_share):
    """A plain mean at first, and an exponential one once a new hour's share would fall below `least_share`."""
    plain = int(1 / least_share + 1e-9)
    start = [np.mean(amounts[:plain]), *amounts[plain:]]
    return pd.Series(start).ewm(alpha=least_share, adjust=False).mean().iloc[-1]


def of_variable(column, stand_in):
    measured = column.notna().to_numpy()
    values = column.dropna().to_numpy() if measured.any() else np.array([stand_in])
    age = hours_since(measured)
    slow = decayed(column.fillna(0), 0.97) / decayed(measured, 0.97) if measured.any() else stand_in
    return {
        "": values[-1],
        "_recency": min(age, 24) if measured.any() else 25,
        "_change": values[-1] - values[-2:][0],
        "_from_mean": values[-1] - slow,
        "_slow_mean": slow,
        "_rate": decayed(measured, 0.9),
        "_count": measured.sum(),
        "_lowest": values.min(),
        "_highest": values.max(),
        "_age": age if measured.any() else -1,
    }


def of_vital(column, stand_in):
    held = column.ffill().dropna().to_numpy() if column.notna().any() else np.array([stand_in])
    found = {"_rise_6h": held[-1] - held[-6:][0], "_drift": held[-6:].mean() - held[-20:].mean()}
    for kind, summary in {"mean": np.mean, "lowest": np.min, "highest": np.max, "spread": np.std}.items():
        found |= {f"_{kind}_{hours}h": summary(held[-hours:]) for hours in (6, 20)}
    return found


def news(now, is_on_oxygen):
    points = (next(points for edge, points in chart if now[name] <= edge) for name, chart in NEWS_CHART.items())
    return sum(points) + 2 * is_on_oxygen


def sirs(now):
    return sum([now.HR > 90, not 36 <= now.Temp <= 38, now.Resp > 20 or now.PaCO2 < 32, not 4 <= now.WBC <= 12])


def sofa(now):
    rounded = sum(np.searchsorted(steps, round(now[name], 1), "right") for name, steps in SOFA_STEPS.items())
    return rounded + (now.MAP < 70) + sum(now.Platelets < edge for edge in (150, 100, 50, 20))


def of_bedside(stay, stand_ins):
    latest, fio2 = stay.ffill().fillna(stand_ins), stay.FiO2.ffill(limit=23).fillna(0.21)
    hours = [row for _, row in latest.iterrows()]
    all_news = [news(row, given > 0.215) for row, given in zip(hours, fio2, strict=True)]
    all_sirs, all_sofa, now = list(map(sirs, hours)), list(map(sofa, hours)), hours[-1]
    return {
        "shock_index": now.HR / now.SBP,
        "pulse_pressure": now.SBP - now.DBP,
        "BUN_to_creatinine": now.BUN / now.Creatinine,
        "O2Sat_to_FiO2": now.O2Sat / fio2.iloc[-1],
        "Resp_to_O2Sat": now.Resp / now.O2Sat,
        "SIRS": all_sirs[-1],
        "qSOFA": sum([now.Resp >= 22, now.SBP <= 100]),
        "NEWS": all_news[-1],
        "SOFA": all_sofa[-1],
        "SOFA_rise": all_sofa[-1] - min(all_sofa[-24:]),
        "NEWS_mean": running_mean(all_news, 0.15),
        "SIRS_mean": running_mean(all_sirs, 0.15),
    }


def of_care(stay, stand_ins):
    counts = {"vitals": stay[VITALS].count(axis=1), "labs": stay[LABS].count(axis=1)}
    on_oxygen = stay.FiO2.ffill(limit=12).notna()
    events = {
        "fever": stay.Temp >= 38,
        "tachycardia": stay.HR > 110,
        "hypotension": stay.MAP < 65,
        "tachypnoea": stay.Resp > 26,
        "desaturation": stay.O2Sat < 92,
        "more_oxygen": stay.FiO2 > stay.FiO2.ffill().shift(),
        "new_oxygen": stay.FiO2.notna() & ~on_oxygen.shift(fill_value=False),
        "labs": counts["labs"] > 1,
        "panel": counts["labs"] >= 8,
        "no_vitals": counts["vitals"] == 0,
    }
    hour, admitted = stay.ICULOS.iloc[-1], stay.HospAdmTime.ffill().fillna(stand_ins.HospAdmTime).iloc[-1]
    found = {
        "oxygen_duration": min(hours_since(~on_oxygen), len(stay), 24),
        "panel_phase": min(hours_since(events["panel"]), len(stay)) % 24,
        "first_hour": min(stay.ICULOS.iloc[0], 24),
        "hours_recorded_to_12": min(len(stay) - 1, 12),
        "ICULOS": hour,
        "hours_in_hospital": hour - admitted,
        "hours_recorded": len(stay) - 1,
    }
    for name, happened in events.items():
        found |= {f"{name}_recency": min(hours_since(happened), 24), f"{name}_rate": decayed(happened, 0.9)}
    for name, count in counts.items():
        spans = {"now": 1, "3h": 3, "12h": 12}
        found |= {f"{name}_measured_{span}": running_mean(list(count), 1 / hours) for span, hours in spans.items()}
    return found


def last_hour(rows, stand_ins):
    stay, stand_ins = pd.DataFrame(rows, columns=COLUMNS[:40]), pd.Series(stand_ins, COLUMNS[:40])
    found = stay.ffill().fillna(stand_ins).iloc[-1].to_dict() | of_bedside(stay, stand_ins) | of_care(stay, stand_ins)
    for names, family in ((VITALS + LABS, of_variable), (VITALS, of_vital)):
        for name in names:
            found |= {name + ending: value for ending, value in family(stay[name], stand_ins[name]).items()}
    return found
