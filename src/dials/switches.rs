//! Every setting with a few named positions, each declared once.
//!
//! Parsing, storage, layering, help, the rules line, the board and the panel all follow from the
//! table at the end. A new switch is one row there, and the stage that reads it.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Switch {
    pub name: &'static str,
    pub about: &'static str,
    pub role: Role,
    /// From loose to strict, so that the greater index is the stricter.
    pub positions: &'static [Notch],
    #[serde(skip)]
    pub default: usize,
    /// What an invalid stored value counts as. It never weakens a dial.
    #[serde(skip)]
    pub if_invalid: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// One of the four that a preset sets.
    Dial,
    /// Stops calls of one kind, whatever the four dials say.
    Guard,
    /// Says how a dial stops a call, and stops none by itself.
    Manner,
    /// Stops nothing, and is the person's alone: a project file cannot set it.
    Preference,
}

#[derive(Debug, Serialize)]
pub struct Notch {
    pub name: &'static str,
    /// For the person.
    pub meaning: &'static str,
    /// For the model, at the start of a turn. Empty if there is nothing to say.
    #[serde(skip)]
    pub rule: &'static str,
}

/// The enum of one switch's positions.
pub trait Choice: Copy + 'static {
    const SWITCH: &'static Switch;
    const ALL: &'static [Self];

    fn name(self) -> &'static str;
}

impl Switch {
    pub fn named(name: &str) -> Option<&'static Switch> {
        SWITCHES.iter().copied().find(|switch| switch.name == name)
    }

    /// The index of the position that a word names, in any letter case.
    pub fn parse(&self, word: &str) -> Option<usize> {
        self.positions.iter().position(|position| position.name.eq_ignore_ascii_case(word.trim()))
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.positions.iter().map(|position| position.name).collect()
    }
}

macro_rules! switches {
    ($($kind:ident($name:literal, $role:ident, $about:literal, default $default:ident, invalid $invalid:ident) {
        $($variant:ident($word:literal, $meaning:literal, $rule:literal),)+
    })+) => {
        $(
            #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
            pub enum $kind {
                $($variant),+
            }

            impl Choice for $kind {
                const SWITCH: &'static Switch = &Switch {
                    name: $name,
                    about: $about,
                    role: Role::$role,
                    positions: &[$(Notch { name: $word, meaning: $meaning, rule: $rule }),+],
                    default: $kind::$default as usize,
                    if_invalid: $kind::$invalid as usize,
                };
                const ALL: &'static [Self] = &[$($kind::$variant),+];

                fn name(self) -> &'static str {
                    Self::SWITCH.positions[self as usize].name
                }
            }
        )+
        pub const SWITCHES: &[&Switch] = &[$($kind::SWITCH),+];
    };
}

// A position is its word, what it means to the person, and what the model is told.
switches! {
    Edits("edits", Dial, "Let changes go ahead, ask before each, only run tests, or change nothing", default Auto, invalid Ask) {
        Auto("auto", "Changes go ahead", ""),
        Ask("ask", "Each change waits for you", "edits ask first"),
        Review("review", "Only tests and linters run", "review only: change nothing, but tests and linters may run"),
        Plan("plan", "Nothing may change", "plan only, change nothing"),
    }
    Deps("deps", Dial, "Say what happens to a new dependency", default Ask, invalid Ask) {
        Allow("allow", "New packages pass", "new dependencies allowed"),
        Ask("ask", "New packages wait for you", "new dependencies ask first"),
        Block("block", "No new packages", "no new dependencies"),
    }
    Over("over", Manner, "Ask about a write outside the scope or past the budget, or deny it", default Deny, invalid Deny) {
        Ask("ask", "Going over waits for you", ""),
        Deny("deny", "Going over is refused", ""),
    }
    Journal("journal", Preference, "Record each turn for diff and undo, with a receipt or without", default On, invalid On) {
        Off("off", "Only what a dial needs", ""),
        Quiet("quiet", "Recorded, no receipt", ""),
        On("on", "A receipt each turn", ""),
    }
    Loss("loss", Guard, "Ask before a call destroys what Mixer could not give back", default Ask, invalid Block) {
        Allow("allow", "A loss goes ahead", ""),
        Ask("ask", "A loss waits for you", ""),
        Block("block", "A loss is refused", "destroy nothing that cannot be undone"),
    }
    Syntax("syntax", Guard, "Refuse broken JSON, TOML and Python", default Off, invalid Block) {
        Off("off", "Files go unchecked", ""),
        Observe("observe", "Logs broken files", "syntax is logged"),
        Block("block", "Refuses broken files", "no syntax errors"),
    }
    Secrets("secrets", Guard, "Keep the agent out of credential files", default Off, invalid Block) {
        Off("off", "Keys are unguarded", ""),
        Observe("observe", "Access is logged", "secrets are logged"),
        Block("block", "Access is refused", "no secrets files"),
    }
    Taint("taint", Guard, "Ask before the next change once a turn has read from outside", default Off, invalid Ask) {
        Off("off", "Outside text is unguarded", ""),
        Observe("observe", "Logs a change after it", "a change after a read from outside is logged"),
        Ask("ask", "A change after it waits", "after a read from outside, the next change asks first"),
    }
    Tests("tests", Guard, "Notice a test that is deleted, skipped or left with fewer assertions", default Observe, invalid Ask) {
        Off("off", "Tests are unguarded", ""),
        Observe("observe", "Tells of weakened tests", ""),
        Ask("ask", "Weakening one waits", "deleting, skipping or thinning a test asks first"),
    }
}
