"""Forwards the panels' requests to `agent-mixer ui --relay`. Hermes has checked who is asking.

Hermes loads this file on its own, outside the plugin's package, so it can import nothing from there.
"""

import json
import os
import subprocess
from pathlib import Path

from fastapi import APIRouter

RECORD = Path(__file__).absolute().parent.parent / "binary-path"
# Long enough for an undo of thousands of files. The panel tells of a silence much sooner.
PATIENCE = 60.0

router = APIRouter()


@router.post("/panel")
def panel(request: dict[str, object]) -> object:
    """A refusal is an answer with an `error`, since the hosts garble the body of any other status."""
    try:
        finished = subprocess.run(
            [os.fsdecode(RECORD.read_bytes()).rstrip("\r\n"), "ui", "--relay", "--saved"],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=PATIENCE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            check=True,
        )
        return json.loads(finished.stdout)
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip()[:200] or "it failed without a word"
    except subprocess.TimeoutExpired:
        cause = f"it took over {PATIENCE:.0f} s"
    except OSError:
        cause = "it cannot be started"
    except ValueError:
        cause = "its answer cannot be read"
    return {"error": f"The binary does not answer ({cause}). Run `agent-mixer doctor`."}
