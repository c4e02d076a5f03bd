//! What Mixer costs, as ratios of whole-process runs that are interleaved so that they share the noise.
//!
//! `cargo bench`, or `cargo bench -- PART…`. A path to OpenMoat adds that peer. Needs Linux and GNU time.

mod audit;
mod calls;
mod large;
mod measure;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../cli/support/mod.rs"]
mod support;
mod timeline;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let (peers, wanted): (Vec<String>, Vec<String>) =
        arguments.into_iter().partition(|word| word.contains('/'));
    let parts: [(&str, &dyn Fn()); 8] = [
        ("calls", &|| calls::ordinary(peers.first())),
        ("sessions", &calls::in_long_sessions),
        ("timeline", &timeline::with_many_turns),
        ("audit", &audit::at_each_size),
        ("ignored", &audit::beside_ignored_files),
        ("undo", &audit::undo_and_verify),
        ("growth", &large::growth),
        ("memory", &large::extremes),
    ];
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n{name}");
            part();
        }
    }
}
