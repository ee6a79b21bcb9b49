"""The failures that the owner is told about in words."""

from plasticity.runtime.errors import PlasticityError

__all__ = ["PlasticityError"]
