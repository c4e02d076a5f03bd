//! Ignored files that nobody could make again come back, and what tools leave is not worth a word.

use serde_json::json;

use crate::support::{alerts, script, small_project, strays, turn_as_if};

#[test]
fn what_a_script_does_to_ignored_data_is_told_and_goes_back() {
    let bodies = [
        ": > app.db",
        "rm app.db",
        "echo K= > .env",
        "rm -r data",
        "echo other > data/deep/set.csv",
        "mv .env .env.old",
    ];
    for body in bodies {
        let desk = small_project();
        desk.sh(
            r"printf 'rows\0' > app.db; echo K=1 > .env; mkdir -p data/deep; echo 1,2 > data/deep/set.csv",
        );
        let before = desk.tree();
        let receipt = desk.turn("Go on.", &script(&desk, body));
        assert_eq!(alerts(&desk), ["ignored"], "{body}: {receipt}");
        let words = receipt.rsplit("/mixer ").next().unwrap();
        let printed = desk.dial(words);
        assert!(desk.tree() == before, "{body}: {words}: {printed}");
    }
}

#[test]
fn a_database_that_a_script_made_anew_gives_way_to_the_old_one() {
    let desk = small_project();
    desk.write("app.db", "old\0");
    desk.start("").run_bash("rm app.db");
    desk.run_bash(&script(&desk, r"printf 'new\0' > app.db"));
    desk.stop();
    desk.dial("undo turn");
    assert_eq!(desk.read("app.db"), "old\0");
}

#[test]
fn what_tools_leave_is_neither_told_nor_undone() {
    let desk = small_project();
    desk.sh("mkdir dist node_modules; echo old | tee run.log .coverage dist/app.js node_modules/m.js");
    let leave = "echo more >> run.log; echo new | tee .coverage dist/app.js node_modules/m.js test.db";
    for command in ["pytest", "npm run build", "./ci.sh"] {
        assert_eq!(turn_as_if(&desk, command, leave), "", "{command}");
    }
    assert_eq!(desk.json("turns"), json!([]));
}

#[test]
fn only_protect_makes_a_stray_of_an_ignored_file() {
    let desk = small_project();
    desk.sh("echo old | tee a.db b.db; echo \"protect = ['b.db']\" > .agent-mixer.toml");
    desk.start("scope src; lines 1").run_bash(&script(&desk, "seq 9 | tee a.db b.db"));
    assert_eq!((strays(&desk), desk.used()), (vec!["b.db".to_owned()], 0));
}

#[test]
fn a_file_that_a_server_writes_between_calls_is_not_the_scripts() {
    let desk = small_project();
    desk.write("app.db", "1\0");
    desk.turn("Look.", &script(&desk, "true"));
    desk.write("app.db", "2\0");
    desk.turn("Work.", &script(&desk, r"printf '3\0' > app.db; echo b > src/a.py"));
    assert!(alerts(&desk).is_empty());
    desk.dial("undo turn");
    assert_eq!((desk.read("app.db"), desk.read("src/a.py")), ("3\0".into(), "a\n".into()));
}

#[test]
fn a_folder_too_large_to_copy_is_on_the_board_and_a_change_there_is_told() {
    let desk = small_project();
    desk.sh("mkdir data; cd data; seq 1200 | xargs touch");
    assert_eq!(desk.turn("Look.", &script(&desk, "true")), "");
    assert_eq!(desk.board()["left_out"], json!(["data"]));
    assert!(
        desk.turn("Thin it.", &script(&desk, "rm data/5*")).contains("A change in data was not recorded")
    );
    assert!(desk.turn("Drop it.", &script(&desk, "rm -r data")).contains("cannot be undone: data"));
}
