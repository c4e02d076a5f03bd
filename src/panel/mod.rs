//! The Desk and the Timeline, written once and joined with each host's glue into one script.
//!
//! Hermes Desktop loads a single file that can import nothing of ours, so the files here are plain
//! scripts that share one scope. `.ci/lint-js` checks them that way.

macro_rules! panel {
    () => {
        concat!(
            "const PANEL_STYLE = String.raw`",
            include_str!("style/desk.css"),
            include_str!("style/controls.css"),
            include_str!("style/activity.css"),
            include_str!("style/timeline.css"),
            include_str!("style/diff.css"),
            include_str!("style/layouts.css"),
            "`;\n",
            include_str!("elements.js"),
            include_str!("presses.js"),
            include_str!("message.js"),
            include_str!("strip.js"),
            include_str!("dials.js"),
            include_str!("lines.js"),
            include_str!("scope.js"),
            include_str!("meter.js"),
            include_str!("master.js"),
            include_str!("picker.js"),
            include_str!("held.js"),
            include_str!("code.js"),
            include_str!("diff.js"),
            include_str!("comments.js"),
            include_str!("card.js"),
            include_str!("files.js"),
            include_str!("turns.js"),
            include_str!("undo.js"),
            include_str!("timeline.js"),
            include_str!("activity.js"),
            include_str!("desk.js"),
            include_str!("course.js"),
            include_str!("mount.js"),
        )
    };
}

pub const FOR_CONSOLE: &str = concat!(panel!(), include_str!("hosts/console.js"));

/// The dashboard runs every plugin's script in one global scope.
pub const FOR_HERMES_DASHBOARD: &str = concat!(
    "(() => {\n\"use strict\";\n",
    panel!(),
    include_str!("hosts/hermes.js"),
    include_str!("hosts/dashboard.js"),
    "})();\n"
);

pub const FOR_HERMES_DESKTOP: &str =
    concat!(include_str!("hosts/desktop.js"), panel!(), include_str!("hosts/hermes.js"));
