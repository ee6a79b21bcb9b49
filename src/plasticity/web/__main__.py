"""Internal. Serves the page in the background, where it outlives the `/learn` that started it."""

import sys

from plasticity.domain.paths import Paths
from plasticity.web.serving import serve

serve(Paths.from_environment(), approving="--approving" in sys.argv)
