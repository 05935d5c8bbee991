"""Figures, and the validation report as one HTML page. It needs the extra `report`."""
