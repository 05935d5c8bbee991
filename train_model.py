"""Train a model: python train_model.py DATA [DATA ...] MODEL_DIR [--recipe NAME]"""

from sepsiscast.cli.entry import train

if __name__ == "__main__":
    train()
