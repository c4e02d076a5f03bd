"""The harnesses that the shared tests run in."""

from .claude import Claude
from .codex import Codex
from .gemini import Gemini
from .hermes import Hermes

ALL = [Claude, Codex, Gemini, Hermes]
