"""LightGBM, whose wheels need the system's OpenMP. Import it from here, so that an error names the package."""

from sepsiscast.errors import SepsiscastError

try:
    import lightgbm
except OSError as error:
    raise SepsiscastError(
        f"LightGBM cannot start ({error}). It needs OpenMP: install libgomp1 on Debian or Ubuntu, libgomp on Fedora "
        "or RHEL, or libomp from Homebrew on macOS."
    ) from error

__all__ = ["lightgbm"]
