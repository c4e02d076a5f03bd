//! Git as it is installed and set up: its version, its config and its ignore files.

use crate::support::{BINARY, Desk, Ran, feed};

/// Runs Mixer with a `git` first on the PATH that does `prelude`, and then starts the real one.
fn with_git(desk: &Desk, prelude: &str, arguments: &[&str]) -> Ran {
    let folder = desk.home.join("bin");
    let real = desk.sh("command -v git");
    desk.write(folder.join("git"), format!("#!/bin/sh\n{prelude}\nexec {} \"$@\"\n", real.trim()));
    desk.sh("chmod +x ~/bin/git");
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    feed(desk.program(BINARY).env("PATH", path).env_remove("GIT_CONFIG_NOSYSTEM").args(arguments), b"")
}

fn with_crlf_checkout() -> Desk {
    let desk = Desk::furnished();
    desk.sh("git add -A; git commit -qm all; sed -i 's/$/\\r/' README.md; printf 'one\\r\\n' >> README.md");
    desk
}

#[test]
fn the_systems_config_is_where_that_git_says() {
    let desk = with_crlf_checkout();
    desk.write(desk.home.join("system"), "[core]\n\tautocrlf = true\n");
    with_git(&desk, "export GIT_CONFIG_SYSTEM=~/system", &["verify", "--base", "HEAD"]).says("+1 −0");
}

#[test]
fn settings_from_the_environment_count() {
    let desk = with_crlf_checkout();
    let settings =
        [("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", "core.autoCRLF"), ("GIT_CONFIG_VALUE_0", "true")];
    feed(desk.program(BINARY).envs(settings).args(["verify", "--base", "HEAD"]), b"").says("+1 −0");
}

#[test]
fn a_git_that_is_too_old_or_refuses_is_named() {
    let desk = Desk::furnished();
    let old = "case \"$*\" in *version) echo 'git version 2.25.1'; exit; esac";
    with_git(&desk, old, &["doctor"]).exits(1).says("git 2.25.1 is too old").says("2.31 or later");
    with_git(&desk, old, &["verify", "--staged"]).exits(1).says("git 2.25.1 is too old");
    let refusing = "case \"$*\" in *version) ;; *) echo 'fatal: dubious ownership' >&2; exit 128; esac";
    with_git(&desk, refusing, &["verify", "--base", "HEAD"]).exits(1).says("dubious ownership");
}

#[test]
fn an_ignore_file_that_git_does_not_read_hides_nothing() {
    for (setup, lines) in [
        ("printf '\\357\\273\\277*.gen\\r\\n' > src/.gitignore", 0),
        ("echo '*.gen' | iconv -t UTF-16 > src/.gitignore", 1),
        ("echo '*.gen' > ../rules; ln -s ../../rules src/.gitignore", 1),
    ] {
        let desk = Desk::furnished();
        desk.sh(setup);
        desk.start("lines 100").run_write("src/a.gen", "x\n");
        assert_eq!(desk.used(), lines, "{setup}");
    }
}
