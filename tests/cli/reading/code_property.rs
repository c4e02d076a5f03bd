//! Programs built from parts, and run in real Python and Node. What Mixer claims about one has to hold.

use crate::support::{hold_claims, node_command, python_command, rounds};

#[test]
fn what_is_called_known_is_what_python_does() {
    hold_claims("bash", &["python3"], (0..rounds(150)).map(python_command), 25);
}

#[test]
fn what_is_called_known_is_what_node_does() {
    hold_claims("bash", &["node"], (0..rounds(100)).map(node_command), 15);
}
