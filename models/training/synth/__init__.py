"""Synthetic scenes. Visibility is traced once for a scene; each new light and material is then cheap."""
