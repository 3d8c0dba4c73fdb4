"""Every step from pixels to lighting, as PyTorch modules with fixed shapes and explicit state.

Imports inside this package are relative, because the wheel installs it as `roomlight.estimator`.
"""
