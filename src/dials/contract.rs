//! Extra rules of the syntax guard for the files that match a glob.

#[derive(Debug, Default, Clone)]
pub struct Contract {
    pub glob: String,
    pub syntax: Option<Language>,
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
pub enum Language {
    /// Checked for nothing but the contract's other rules.
    Text,
    Json,
    JsonWithComments,
    Toml,
    Python,
}

impl Language {
    pub const NAMED: [(&str, Language); 5] = [
        ("json", Language::Json),
        ("jsonc", Language::JsonWithComments),
        ("toml", Language::Toml),
        ("python", Language::Python),
        ("none", Language::Text),
    ];

    pub fn parse(word: &str) -> Option<Language> {
        let named = Language::NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
        named.map(|(_, language)| language)
    }
}
