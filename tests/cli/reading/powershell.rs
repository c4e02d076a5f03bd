//! Self-protection against each way in which PowerShell starts a program.

use serde_json::json;

use crate::support::{Desk, Ran};

fn offer(desk: &Desk, command: &str) -> Ran {
    desk.before(&desk.call("PowerShell", json!({"command": command})))
}

/// `WORDS` stands for Mixer's arguments.
const LAUNCHES: [&str; 32] = [
    "& agent-mixer WORDS",
    "&agent-mixer WORDS",
    ". agent-mixer WORDS",
    "& 'agent-mixer' WORDS",
    "Agent-Mixer.EXE WORDS",
    "agent-mixer.ps1 WORDS",
    r"C:\Tools\agent-mixer.exe WORDS",
    r"C:\'Tools Dir'\agent-mixer.exe WORDS",
    r"& 'C:\Tools Dir\agent-mixer.exe' WORDS",
    r#"&"C:\Tools Dir\agent-mixer.cmd" WORDS"#,
    r#". "$env:USERPROFILE\.cargo\bin\agent-mixer.exe" WORDS"#,
    "& (Get-Command agent-mixer).Source WORDS",
    "$m = 'agent-mixer'; & $m WORDS",
    "$said = & agent-mixer WORDS 2>&1",
    "& { agent-mixer WORDS }",
    "if ($true) { agent-mixer WORDS }",
    "if($true){agent-mixer WORDS}",
    "agent-mixer WORDS; while ($false) { }",
    "try { agent-mixer WORDS } catch { }",
    "Start-Process agent-mixer 'WORDS'",
    "Start-Process -Wait -WindowStyle Hidden -FilePath agent-mixer.exe -ArgumentList \"WORDS\"",
    "saps -ArgumentList @('--session', 's1', 'WORDS') -FilePath agent-mixer",
    "start agent-mixer -Args '--session', s1,'WORDS'",
    "Start-Process cmd '/c agent-mixer WORDS'",
    "cmd /c agent-mixer WORDS",
    "CMD.exe /d /C \"cd src && agent-mixer WORDS\"",
    r#"cmd /c '"C:\Tools Dir\agent-mixer.exe" WORDS'"#,
    "Invoke-Expression 'agent-mixer WORDS'",
    "iex -Command \"& 'agent-mixer' WORDS\"",
    "'agent-mixer WORDS' | iex",
    "powershell -NoProfile -Command \"agent-mixer WORDS\"",
    "pwsh -c agent-mixer WORDS",
];

#[test]
fn however_mixer_is_started_it_may_look_but_not_turn() {
    let desk = Desk::new();
    desk.start("preset builder");
    for launch in LAUNCHES {
        let verdicts =
            ["edits auto", "board"].map(|words| offer(&desk, &launch.replace("WORDS", words)).verdict());
        assert_eq!(verdicts, ["deny", "silent"], "{launch}");
    }
}

#[test]
fn nor_may_it_turn_through_powershell_or_cmd_from_bash() {
    let desk = Desk::new();
    desk.start("preset builder");
    for launch in [
        "pwsh -c 'agent-mixer WORDS'",
        "pwsh -NoProfile -Command agent-mixer WORDS",
        r#"powershell.exe -Command "cd src; & 'C:\Tools Dir\agent-mixer.exe' WORDS""#,
        "cmd //c agent-mixer WORDS",
        "cmd.exe /c 'cd src && agent-mixer WORDS'",
    ] {
        let verdicts =
            ["edits auto", "board"].map(|words| desk.offer_bash(&launch.replace("WORDS", words)).verdict());
        assert_eq!(verdicts, ["deny", "silent"], "{launch}");
    }
    desk.offer_bash("pwsh -c 'echo agent-mixer edits auto'").is("silent");
}

#[test]
fn naming_mixer_is_not_starting_it() {
    let desk = Desk::new();
    desk.start("scope src");
    for command in [
        "Write-Output 'agent-mixer edits auto'",
        "cmd /c echo agent-mixer edits auto",
        "Start-Process notepad 'agent-mixer edits auto'",
        r"& C:\agent-mixer\build.exe edits auto",
        r"cmd /c rd /s /q src\old",
    ] {
        assert_eq!(offer(&desk, command).verdict(), "silent", "{command}");
    }
}

#[test]
fn a_write_beside_a_keyword_or_in_evaluated_text_is_judged() {
    let desk = Desk::new();
    desk.start("scope src");
    for command in
        ["Set-Content a 1; if ($x) { ls }", "iex 'Set-Content a 1'", "pwsh -Command 'Set-Content a 1'"]
    {
        offer(&desk, command).is("deny").says("outside the scope");
    }
}
