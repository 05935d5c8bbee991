"""Score a folder of records: python driver.py IN OUT [--model NAME_OR_PATH]"""

from sepsiscast.cli.entry import drive

if __name__ == "__main__":
    drive()
