//! A credential file can be restored, and its text is neither stored in the clear nor shown.

use crate::support::{Desk, script, small_project};

fn is_stored_in_the_clear(desk: &Desk) -> bool {
    !desk.sh("grep -rl TOKEN $AGENT_MIXER_HOME; true").is_empty()
}

#[test]
fn it_comes_back_at_any_setting() {
    for dials in ["", "secrets block"] {
        let desk = small_project();
        desk.write(".env", "K=TOKEN\n");
        desk.start(dials).run_bash(&script(&desk, "echo K= > .env"));
        desk.dial("undo turn");
        assert_eq!(desk.read(".env"), "K=TOKEN\n");
        assert!(!is_stored_in_the_clear(&desk), "{dials}");
        assert_eq!(desk.sh("find $AGENT_MIXER_HOME/key -perm 600").lines().count(), 1);
    }
}

#[test]
fn it_is_hidden_under_any_other_name() {
    let commands = [
        "cp .env .env~",
        "cp .env settings.txt",
        "cp id_rsa id_rsa.bak",
        "cat .env src/a.py > both.txt",
        "sed s/K/L/ .env > other.txt",
        "mv id_rsa moved.txt",
        "sh -c \"$(echo cp) .env by-script.txt\"",
    ];
    for command in commands {
        let desk = small_project();
        desk.sh("echo K=TOKEN1 > .env; echo TOKEN2 > id_rsa");
        desk.turn("Go on.", command);
        let shown = desk.attempt("diff");
        assert!(shown.stderr.contains("file") && !shown.stdout.contains("TOKEN"), "{command}: {shown:?}");
        assert!(!is_stored_in_the_clear(&desk), "{command}");
    }
}

#[test]
fn without_its_key_a_copy_is_not_restored_and_nothing_is_lost() {
    let desk = small_project();
    desk.write(".env", "K=TOKEN\n");
    desk.turn("Go on.", "echo K=new > .env");
    desk.sh("mv $AGENT_MIXER_HOME/key ~/key");
    desk.attempt("undo turn").exits(1).says("Skipped .env");
    assert_eq!(desk.read(".env"), "K=new\n");
    desk.sh("mv ~/key $AGENT_MIXER_HOME/key");
    desk.dial("undo turn 1");
    assert_eq!(desk.read(".env"), "K=TOKEN\n");
}
