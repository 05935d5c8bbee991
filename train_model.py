"""Train a model: python train_model.py DATA [DATA ...] MODEL_DIR [--recipe NAME]"""

from sepsiscast.cli import run

if __name__ == "__main__":
    run("train")
