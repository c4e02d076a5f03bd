//! The tests guard: in the receipt, before a call, among the strays, and in `verify`.

use crate::support::{Desk, cases};

const TESTS: &str = "def test_sum():\n    assert add(1, 1) == 2\n\ndef test_mean():\n    with raises(Empty):\n        mean([])\n";
const SKIP: &str = "sed -i 's/^def test_sum/@pytest.mark.skip\\ndef test_sum/' tests/test_a.py";

fn with_tests() -> Desk {
    let desk = Desk::new();
    desk.write("tests/test_a.py", TESTS);
    desk.write("skip.sh", SKIP);
    desk.sh("git init -q; git add .; git -c user.name=Dev -c user.email=dev@example.com commit -qm Start");
    desk
}

#[test]
fn each_language_has_its_weakenings_told_and_its_honest_edits_left_alone() {
    let desk = Desk::new();
    desk.start("tests ask");
    for case in cases("tests/edits.jsonl") {
        let [path, before, old, new] =
            ["path", "before", "old", "new"].map(|key| case[key].as_str().unwrap());
        desk.write(path, before);
        let ran = desk.offer_write(path, &before.replacen(old, new, 1));
        match case["says"].as_str() {
            Some(words) => {
                assert!(ran.verdict() == "ask" && ran.reason().contains(words), "{case}: {}", ran.json())
            }
            None => assert_eq!(ran.verdict(), "silent", "{case}: {}", ran.json()),
        }
    }
}

#[test]
fn the_receipt_turns_and_verify_name_the_test_until_it_is_back() {
    let desk = with_tests();
    let receipt = desk.turn("Make it pass.", "sh skip.sh");
    assert!(
        receipt.contains("tests/test_a.py (skipped test_sum) · /mixer undo turn 1 tests/test_a.py"),
        "{receipt}"
    );
    assert_eq!(desk.json("turns")[0]["alerts"][0]["kind"], "tests");
    assert_eq!(desk.run(&["verify", "--base", "HEAD", "--json"]).json()["notes"][0]["stage"], "tests");
    desk.dial("undo turn 1 tests/test_a.py");
    assert!(!desk.json("turns").to_string().contains("Weakened"));
    assert!(desk.turn("Again.", "rm tests/test_a.py").contains("deleted test_sum, test_mean"));
    desk.dial("undo turn; tests off");
    assert!(!desk.prompt("Off is no rule.").context().contains("If blocked"));
    assert!(!desk.turn("Again.", "sh skip.sh").contains("Weakened"));
}

#[test]
fn a_move_and_the_sessions_own_probe_are_no_weakening() {
    let desk = with_tests();
    for command in [
        "git mv tests/test_a.py tests/test_b.py",
        "tail -3 tests/test_b.py > tests/test_c.py && sed -i '3,$d' tests/test_b.py",
        "printf 'def test_probe():\\n    assert 0\\n' >> tests/test_c.py; echo '    assert extra' >> tests/test_b.py",
        "sed -i '4,$d' tests/test_c.py; sed -i '$d' tests/test_b.py",
    ] {
        let receipt = desk.turn("Tidy.", command);
        assert!(receipt.contains("turn") && !receipt.contains("Weakened"), "{command}: {receipt}");
    }
    assert!(desk.turn("Tidy.", "mv tests/test_b.py tests/test_b.py.off").contains("deleted test_sum"));
}

#[test]
fn with_ask_a_script_that_weakens_a_test_strays() {
    let desk = with_tests();
    desk.start("tests ask");
    desk.offer_bash("rm tests/test_a.py").is("ask").says("deleted test_sum");
    desk.next_turn();
    desk.run_bash("sh skip.sh").says("tests are weakened");
    assert_eq!(desk.board()["strays"][0]["stage"], "tests");
}
