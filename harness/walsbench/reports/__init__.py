"""Renderers of plain data. They compute nothing."""
