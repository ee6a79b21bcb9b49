"""Moved to `hosts.extensions`."""

from plasticity.hosts.extensions import SIZE_LIMIT as SIZE_LIMIT
from plasticity.hosts.extensions import Extension as Extension
from plasticity.hosts.extensions import Extensions as Extensions
