"""The completion scripts, loaded by the real shells."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

import pytest

# Each prints what a Tab after $LINE offers, one word a line.
ASK = {
    "bash": """
        source <(agent-mixer completions bash)
        read -ra COMP_WORDS <<<"$LINE"
        COMP_CWORD=${#COMP_WORDS[@]}
        COMP_WORDS+=("")
        read -r _ function _ < <(complete -p agent-mixer | grep -o -- '-F .*')
        "$function" agent-mixer "" "${COMP_WORDS[COMP_CWORD - 1]}"
        printf '%s\\n' "${COMPREPLY[@]}"
    """,
    "fish": 'agent-mixer completions fish | source; complete --do-complete "$LINE " | cut -f1',
    # zsh completes only in its line editor, so this types into one and reads the listing.
    "zsh": """
        echo 'autoload compinit; compinit -u -D; source <(agent-mixer completions zsh)
              offer() { zle list-choices; zle -R; print "\\nTHE END" }; zle -N offer; bindkey "^T" offer
              LISTMAX=999; PS1=READY' >.zshrc
        zmodload zsh/zpty
        zpty editor zsh -d -i
        zpty -r editor screen '*READY*'
        zpty -wn editor "$LINE "$'\\C-t'
        zpty -r editor screen '*THE END*'
        print -r -- "${screen#*$'\\n'}"
    """,
}


@pytest.mark.parametrize("shell", ASK)
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("", "edits preset status ui"),
        ("edits", "ask auto plan"),
        ("preset", "builder auditor explorer surgical"),
        ("--session s1 deps", "allow ask block"),
        ("save edits", "ask auto plan"),
        ("install", "claude codex gemini hermes copilot opencode qwen pi"),
    ],
)
def test_a_tab_offers_the_values(shell: str, typed: str, offered: str, tmp_path: Path) -> None:
    (tmp_path / "agent-mixer").symlink_to(os.environ["AGENT_MIXER_BINARY"])
    env = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "TERM": "dumb",
        "LANG": "C.UTF-8",
    }
    env["LINE"] = f"agent-mixer {typed}".strip()
    words = subprocess.check_output(
        [shell, "-c", ASK[shell]], cwd=tmp_path, env=env, text=True, timeout=60
    ).split()
    assert set(offered.split()) <= set(words)
    assert ("surgical" in words) == (typed == "preset")
