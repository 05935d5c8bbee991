"""The challenge's 40 variables: names, units, possible ranges, and what hospitals call them."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Variable(NamedTuple):
    name: str
    unit: str
    low: float
    high: float
    synonyms: str  # Lower case, letters and digits only.
    kind: str = "lab"  # "vital", "lab", "fixed" (given once for a stay) or "clock"
    title: str = ""  # As a clinician would say it.
    normal: tuple[float, float] | None = None  # An adult's usual reference range.


@dataclass(frozen=True)
class Schema:
    """The variables of a cohort or a model, in the order of its columns."""

    variables: tuple[Variable, ...]

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def __getitem__(self, name: str) -> Variable:
        return self.variables[self.index(name)]

    def index(self, name: str) -> int:
        return self.names.index(name)

    def plus(self, variables: Iterable[Variable]) -> "Schema":
        """With those variables that it lacks, after its own."""
        new = {variable.name: variable for variable in variables if variable.name not in self}
        return Schema((*self.variables, *new.values())) if new else self


# A range holds whatever a living patient can show. It catches slips and sentinels, not illness.
VARIABLES = (
    Variable("HR", "beats/min", 10, 350, "heartrate pulse pulserate"),
    Variable("O2Sat", "%", 10, 100, "spo2 oxygensaturation pulseox pulseoximetry sats"),
    Variable("Temp", "C", 15, 46, "temperature bodytemp bodytemperature tempc tempf"),
    Variable("SBP", "mmHg", 10, 350, "systolic systolicbp sysbp bpsys systolicbloodpressure nibpsys"),
    Variable("MAP", "mmHg", 10, 320, "meanbp mbp bpmean meanarterialpressure meanbloodpressure"),
    Variable("DBP", "mmHg", 5, 300, "diastolic diastolicbp diasbp bpdia diastolicbloodpressure nibpdia"),
    Variable("Resp", "breaths/min", 1, 120, "rr resprate respiratoryrate respiration respirationrate"),
    Variable("EtCO2", "mmHg", 5, 150, "endtidalco2 petco2"),
    Variable("BaseExcess", "mmol/L", -50, 50, "be sbe"),
    Variable("HCO3", "mmol/L", 1, 70, "bicarbonate bicarb"),
    Variable("FiO2", "fraction", 0.2, 1, "inspiredoxygen fractioninspiredoxygen"),
    Variable("pH", "", 6.2, 8.2, "arterialph bloodph"),
    Variable("PaCO2", "mmHg", 5, 250, "pco2"),
    Variable("SaO2", "%", 10, 100, "so2 arterialsaturation"),
    Variable("AST", "IU/L", 1, 50_000, "sgot asat aspartateaminotransferase"),
    Variable("BUN", "mg/dL", 0.5, 400, "urea ureanitrogen bloodureanitrogen"),
    Variable("Alkalinephos", "IU/L", 1, 10_000, "alp alkphos alkalinephosphatase"),
    Variable("Calcium", "mg/dL", 0.5, 30, "ca totalcalcium"),
    Variable("Chloride", "mmol/L", 50, 180, "cl"),
    Variable("Creatinine", "mg/dL", 0.05, 45, "cr crea creat scr serumcreatinine"),
    Variable("Bilirubin_direct", "mg/dL", 0, 80, "directbilirubin dbili conjugatedbilirubin"),
    Variable("Glucose", "mg/dL", 10, 3000, "glu bg bloodglucose bloodsugar"),
    Variable("Lactate", "mmol/L", 0.05, 40, "lac lacticacid"),
    Variable("Magnesium", "mg/dL", 0.1, 20, "mg"),
    Variable("Phosphate", "mg/dL", 0.1, 40, "phos po4 phosphorus"),
    Variable("Potassium", "mmol/L", 0.8, 15, "k"),
    Variable("Bilirubin_total", "mg/dL", 0.01, 100, "bilirubin totalbilirubin tbili bili"),
    Variable("TroponinI", "ng/mL", 0, 2000, "troponin tni ctni trop"),
    Variable("Hct", "%", 3, 85, "hematocrit haematocrit pcv"),
    Variable("Hgb", "g/dL", 1, 33, "hb hemoglobin haemoglobin"),
    Variable("PTT", "s", 5, 400, "aptt partialthromboplastintime"),
    Variable("WBC", "10^3/uL", 0, 900, "wcc leukocytes leucocytes whitecellcount whitebloodcells wbccount"),
    Variable("Fibrinogen", "mg/dL", 15, 2500, "fib fbg"),
    Variable("Platelets", "10^3/uL", 0, 4000, "plt plateletcount thrombocytes"),
    Variable("Age", "years", 0, 120, "ageyears patientage"),
    Variable("Gender", "0 female, 1 male", 0, 1, "sex male"),
    Variable("Unit1", "1 medical ICU", 0, 1, "micu"),
    Variable("Unit2", "1 surgical ICU", 0, 1, "sicu"),
    Variable("HospAdmTime", "h", -100_000, 1000, "hospitaladmissiontime admtime"),
    Variable("ICULOS", "h", 0, 50_000, "hour hours icuhour icuhours los time icutime"),
)
_KINDS = ["vital"] * 8 + ["lab"] * 26 + ["fixed"] * 5 + ["clock"]
CHALLENGE = Schema(tuple(variable._replace(kind=kind) for variable, kind in zip(VARIABLES, _KINDS, strict=True)))


class Needs(NamedTuple):
    """What a model asks of the records that it scores or learns from."""

    schema: Schema = CHALLENGE
    counts_measurements: bool = False  # Then filled gaps would mislead it, and are refused.


NO_NEEDS = Needs()
NAMES = CHALLENGE.names
WIDTH = len(NAMES)
VITALS = NAMES[:8]
MEASUREMENTS = NAMES.index("Age")  # Columns before this one are vital signs and laboratory values.
CLOCK = NAMES.index("ICULOS")
LAST_HOUR = int(VARIABLES[CLOCK].high)

LABEL = "SepsisLabel"
ONSET = "SepsisOnset"
PROBABILITY = "PredictedProbability"
ALARM = "PredictedLabel"
ALERT = "Alert"
LABEL_LEAD = 6  # The label turns 1 this many hours before onset.
HOURS_KEPT_AFTER_ONSET = 3

SYNONYMS = {variable.name: variable.synonyms.split() for variable in VARIABLES} | {
    LABEL: ["label", "sepsis", "septic", "target"],
    ONSET: ["onset", "onsethour", "onsettime", "sepsisonsethour", "tsepsis"],
    PROBABILITY: ["probability", "risk", "score"],
    ALARM: ["prediction", "alarm"],
}
