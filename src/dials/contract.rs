//! Extra rules of the syntax guard for the files that match a glob.

#[derive(Debug, Default, Clone)]
pub struct Contract {
    pub glob: String,
    pub syntax: Option<Format>,
    pub max_lines: Option<u64>,
    pub max_bytes: Option<u64>,
    pub required: Vec<String>,
    pub forbidden: Vec<String>,
    /// The settings file it stands in.
    pub file: String,
    /// Where a relative glob starts, if not at the workspace root.
    pub anchor: Option<std::path::PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Checked for nothing but the contract's other rules.
    Text,
    Json,
    JsonWithComments,
    Toml,
    Python,
}

impl Format {
    pub const NAMED: [(&str, Format); 5] = [
        ("json", Format::Json),
        ("jsonc", Format::JsonWithComments),
        ("toml", Format::Toml),
        ("python", Format::Python),
        ("none", Format::Text),
    ];

    pub fn parse(word: &str) -> Option<Format> {
        let named = Format::NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
        named.map(|(_, language)| language)
    }
}
