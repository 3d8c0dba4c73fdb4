"""Segments the wearer's hands and forearms."""
