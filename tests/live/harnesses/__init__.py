"""The harnesses that the shared tests run in."""

from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .droid import Droid
from .gemini import Gemini
from .hermes import Hermes
from .kilo import Kilo
from .kimi import Kimi
from .opencode import Opencode
from .pi import Pi
from .qwen import Qwen
from .vibe import Vibe

ALL = [Claude, Codex, Gemini, Hermes, Copilot, Opencode, Qwen, Pi, Kilo, Droid, Kimi, Vibe]
