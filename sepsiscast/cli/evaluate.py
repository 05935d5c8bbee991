import argparse

from sepsiscast import outputs
from sepsiscast.cli.options import declarations_of, utility_of, workers_of
from sepsiscast.evaluation.pairing import evaluate_sources


def run(options: argparse.Namespace) -> None:
    if options.target:
        outputs.check_replaceable(
            options.target, "a file of scores", lambda old: outputs.head(old).startswith(b"AUROC|")
        )
    scores = evaluate_sources(
        options.labels, options.predictions, declarations_of(options), utility_of(options), workers_of(options)
    )
    if options.target:
        outputs.write_whole(options.target, f"{scores}\n".encode())
    else:
        print(scores)
