import argparse

from sepsiscast.cli.options import declarations_of, model_of
from sepsiscast.explaining.drivers import explain_stay
from sepsiscast.records.loading import load_patient


def run(options: argparse.Namespace) -> None:
    model, stay = model_of(options), load_patient(options.source, options.patient, declarations_of(options))
    explanation = explain_stay(model, stay, options.hour)
    if options.plot:
        explanation.plot(options.plot)
    print(explanation.describe(options.top))
