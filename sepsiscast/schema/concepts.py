"""What events can hold beyond the models' variables: the measurements and treatments that labels are made from."""

from sepsiscast.schema.variables import BUILT_IN, Telltale, Variable

GCS_PARTS = (
    Variable("GCS_eye", "", 1, 4),
    Variable("GCS_verbal", "", 0, 5),  # 0 for a tube that prevents speech
    Variable("GCS_motor", "", 1, 6),
)
VASOPRESSORS = ("Norepinephrine", "Epinephrine", "Dopamine", "Dobutamine")
ANTIBIOTICS = INTRAVENOUS, NOT_INTRAVENOUS = "Antibiotic", "OtherAntibiotic"
CULTURES = BLOOD_CULTURE, OTHER_CULTURE = "BloodCulture", "OtherCulture"
TREATMENTS = (*ANTIBIOTICS, *CULTURES)
YES_OR_NO = ("Ventilation", "ArterialSample")


def whole_body(drug: str) -> str:
    """The concept for a rate that is not given per kilogram."""
    return f"{drug}_total"


def _rate(name: str, per: str, high: float) -> Variable:
    amounts, spans = {"ug": 1, "mg": 1000}, {"min": 1, "h": 60}
    others = tuple((f"{amount}/{per}{span}", amounts[amount] / spans[span], 0) for amount in amounts for span in spans)
    if not per:
        return Variable(name, "ug/min", 0, high, conversions=others)
    telltale = Telltale("ug/min", (1, 500), (5, 500), 3) if name.endswith("pinephrine") else Telltale()
    return Variable(name, "ug/kg/min", 0, high, conversions=(*others, ("ug/(kg.min)", 1, 0)), telltale=telltale)


_VOLUME = (("cc", 1, 0), ("L", 1000, 0))
_POUND = 0.45359237
_CONCEPTS = (
    *GCS_PARTS,
    Variable("PaO2", "mmHg", 15, 800, conversions=(("kPa", 7.50062, 0),), telltale=Telltale("kPa", (3, 40), (3, 14.9))),
    Variable("Urine", "mL", 0, 20_000, conversions=_VOLUME),
    Variable("Irrigant", "mL", 0, 20_000, conversions=_VOLUME),
    Variable(
        "Weight", "kg", 15, 600, conversions=(("g", 0.001, 0), *((lb, _POUND, 0) for lb in ("lb", "lbs", "[lb_av]")))
    ),
    *(_rate(drug, "kg/", 500) for drug in VASOPRESSORS),
    *(_rate(whole_body(drug), "", 50_000) for drug in VASOPRESSORS),
    *(Variable(name, "", 0, 1, is_flag=True) for name in (*YES_OR_NO, *TREATMENTS)),
)
_SYNONYMS = {
    "GCS_eye": "gcseyes gcseyeopening",
    "GCS_verbal": "gcsverbalresponse",
    "GCS_motor": "gcsmotorresponse",
    "Urine": "urineoutput",
    "Weight": "bodyweight",
    "Norepinephrine": "noradrenaline",
    "Epinephrine": "adrenaline",
    "Ventilation": "ventilated mechanicalventilation",
    "Antibiotic": "antibiotics ivantibiotic ivantibiotics",
    "BloodCulture": "bloodcultures",
}
LABEL_CONCEPTS = tuple(each._replace(synonyms=tuple(_SYNONYMS.get(each.name, "").split())) for each in _CONCEPTS)


def is_own(variable: Variable) -> bool:
    """Whether only a site can say what it is."""
    return variable.name not in BUILT_IN and variable not in LABEL_CONCEPTS
