"""The harnesses that the shared tests run in."""

from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .hermes import Hermes
from .opencode import Opencode
from .pi import Pi
from .qwen import Qwen

ALL = [Claude, Codex, Gemini, Hermes, Copilot, Opencode, Qwen, Pi]
