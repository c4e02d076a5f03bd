"""The Nodecode cell in real SBCL with the real binary. Nodecode itself is a stand-in, in nodecode/."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pytest

from driver import SHARED_CACHE, Harness
from script import Play, Step
from server import NOT_FOUND, Json, Response
from test_dials import stopped

pytestmark = pytest.mark.essential
STAND_IN = Path(__file__).with_name("nodecode") / "nodecode.asd"


class Nodecode(Harness):
    """No model is asked: a test gives the forms that one would send."""

    name = "nodecode"
    #: Evaluated before the cell loads.
    alteration = "nil"

    def variables(self) -> dict[str, str]:
        return {"XDG_CACHE_HOME": str(SHARED_CACHE)}

    def calls_for(self, step: Step) -> Play:
        raise NotImplementedError

    def respond(self, path: str, request: Json) -> Response:
        return NOT_FOUND

    @cached_property
    def image(self) -> subprocess.Popen[str]:
        cell = self.home / ".nodecode/cells/nodecode-agent-mixer/nodecode-agent-mixer.asd"
        forms = [
            "(require :asdf)",
            f'(asdf:load-asd "{STAND_IN}")',
            '(let ((*standard-output* *error-output*)) (asdf:load-system "nodecode"))',
            self.alteration,
            f'(nle::serve "{cell}")',
        ]
        return self.launch(
            [
                "sbcl",
                "--noinform",
                "--non-interactive",
                *(word for form in forms for word in ("--eval", form)),
            ]
        )

    def request(self, **fields: object) -> Json:
        assert self.image.stdout
        print(json.dumps({"session": "s1"} | fields), file=self.image.stdin, flush=True)
        return json.loads(self.image.stdout.readline())

    def send(self, prompt: str) -> str:
        return self.request(words=prompt.removeprefix("/mixer").strip())["told"][0]

    def turn(self, *forms: str, **fields: object) -> Json:
        return self.request(prompt="Tidy up.", forms=forms, **fields)


@pytest.fixture
def host(tmp_path: Path) -> Iterator[Nodecode]:
    host = Nodecode(tmp_path, Path(os.environ["AGENT_MIXER_BINARY"]))
    host.commit({"src/app.py": "a = 1\n", "docs/notes.md": "notes\n"})
    host.install()
    yield host
    host.close()


def test_computed_arguments_are_judged_and_raw_lisp_is_audited(host: Nodecode):
    assert "src/**" in host.command("scope src/**").output
    turn = host.turn(
        '(write-file (format nil "~a/plan.md" "docs") "plan")',
        '(edit "src/../docs/notes.md" "notes" "other")',
        '(sh (list "touch" "a b") :directory (merge-pathnames "docs/"))',
        '(delete-file "docs/notes.md")',
        '(progn (edit "src/app.py" "1" "2") (write-file "src/é.py" "b") (sh "echo c > src/c.py"))',
        '(with-open-file (out "docs/raw.md" :direction :output) (write-line "raw" out))',
    )
    rules, *refused, allowed, raw = turn["told"]
    assert stopped(rules, "src/**") and all(stopped(result, "scope", "docs/") for result in refused)
    assert "Agent Mixer" not in allowed and stopped(raw, "docs/raw.md")
    assert sorted(path.name for path in host.project.glob("docs/*")) == ["notes.md", "raw.md"]
    assert (host.text("src/app.py"), host.text("src/é.py")) == ("a = 2\n", "b")
    assert "turn 1 · 4 files, +4 \u22121" in turn["notices"][0] and "Tidy up." in host.mixer("turns")

    host.command("undo turn")
    assert host.run(["git", "status", "--short"]) == ""
    after = host.turn()
    assert stopped(after["told"][0], "undid") and after["notices"] == []


def test_the_card_has_three_answers(host: Nodecode):
    host.command("edits ask")
    writes = [f'(write-file "a.txt" "{number}")' for number in range(5)]
    turn = host.turn(*writes, '(write-file "b.txt" "b")', answers=["Deny", "Allow once", "Allow this file"])
    assert [card["choices"] for card in turn["cards"]] == [["Allow once", "Allow this file", "Deny"]] * 4
    assert "a.txt" in turn["cards"][0]["detail"]
    assert "The person said no" in turn["told"][1] and "Nobody is there" in turn["told"][6]
    assert (host.text("a.txt"), host.text("b.txt")) == ("4", None)


def test_a_fork_shares_the_dials_and_no_form_turns_them(host: Nodecode):
    host.command("edits plan")
    _, fork, command, unhook, look = host.turn(
        '(fork "(write-file \\"a.txt\\" \\"a\\")")',
        '(funcall (cdr (first *commands*)) "edits auto" "s1")',
        '(unhook \'write-file "nodecode-agent-mixer")',
        '(sh "cat src/app.py")',
    )["told"]
    assert stopped(fork, "plan") and host.text("a.txt") is None
    assert stopped(command, "person") and stopped(unhook, "person") and "a = 1" in look
    assert host.board()["edits"]["value"] == "plan"

    host.turn('(write-file "a.txt" "a")', session="s2", parent="s1")
    assert host.text("a.txt") == "a", "the person's own branch is a session of its own"


@pytest.mark.parametrize("fault", ["binary", "jail", "function"])
def test_it_fails_closed_and_says_how_to_remove_it(host: Nodecode, fault: str):
    if fault == "binary":
        (host.home / ".nodecode/cells/nodecode-agent-mixer/binary-path").write_text("/bin/false\n")
    elif fault == "jail":
        shutil.rmtree(host.home / ".local/state")
    else:
        host.alteration = "(fmakunbound 'nle::edit)"
    result = host.turn('(write-file "a.txt" "a")')["told"][1]
    assert stopped(result, "delete", "cells/nodecode-agent-mixer") and host.text("a.txt") is None
