from sepsiscast.cli import run

run()
