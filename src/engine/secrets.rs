//! Which files hold credentials.

use std::path::Path;

use crate::text::{listed, wildcard};

/// Folders in which everything is a credential.
const FOLDERS: &str =
    ".ssh .aws .gnupg .azure .password-store .config/gcloud .local/share/keyrings library/keychains";
/// The ends of paths that are credentials.
const FILES: &str = ".env .env.* .env-* .env_* *.env .envrc .dev.vars .flaskenv \
    id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk id_rsa_* id_ed25519_* \
    *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx \
    .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials .vault-token .s3cfg \
    credentials.json .credentials.json client_secret*.json service-account*.json credentials.tfrc.json \
    .docker/config.json .kube/config gh/hosts.yml .cargo/credentials .cargo/credentials.toml .gem/credentials \
    huggingface/token proc/*/environ";
/// A name with one of these words in it is a pattern to copy.
const PATTERNS: &str = "example sample template dist defaults schema";
/// A name with one of these endings is a public half, or source code.
const HARMLESS_ENDINGS: &str = "pub md ts js mjs cjs py";
/// A key is one whatever it is called, as in `example.com.key`.
const KEY_ENDINGS: &str = "pem key p8 p12 pfx ppk jks keystore kdbx";

/// What editors and people put after the name of a backup.
const BACKUP_ENDINGS: &str = "bak backup bkp orig old save saved copy tmp temp swp prev previous";

/// The lists, split once, since an audit asks about every file.
pub struct Patterns {
    /// Each is the parts of a path, the last first.
    folders: Vec<Vec<&'static str>>,
    files: Vec<Vec<&'static str>>,
}

impl Patterns {
    /// `more` are further lists like `FILES`.
    pub fn with(more: &[&'static str]) -> Patterns {
        let split =
            |list: &'static str| list.split_ascii_whitespace().map(|pattern| pattern.rsplit('/').collect());
        Patterns {
            folders: split(FOLDERS).collect(),
            files: [FILES].iter().chain(more).copied().flat_map(split).collect(),
        }
    }

    /// Matches whole parts of a path, in any letter case. A backup of a credential file is one too.
    pub fn is_credential(&self, path: &Path) -> bool {
        let text = path.to_string_lossy().to_lowercase();
        let mut parts: Vec<&str> = text.rsplit(['/', '\\']).collect();
        if (0..parts.len()).any(|start| self.folders.iter().any(|folder| parts[start..].starts_with(folder)))
        {
            return true;
        }
        loop {
            let is_it = |pattern: &Vec<&str>| {
                pattern.len() <= parts.len()
                    && pattern.iter().zip(&parts).all(|(wanted, part)| fits(wanted, part))
            };
            if self.files.iter().any(is_it) && !is_harmless(original_of(parts[0]).unwrap_or(parts[0])) {
                return true;
            }
            let Some(original) = original_of(parts[0]) else { return false };
            parts[0] = original;
        }
    }
}

/// Most names differ from a pattern at one of its ends, which is quicker to see.
fn fits(pattern: &str, name: &str) -> bool {
    let agrees = |wanted: Option<&u8>, found| matches!(wanted, Some(b'*' | b'?')) || wanted == found;
    let wanted = pattern.as_bytes();
    let found = name.as_bytes();
    agrees(wanted.first(), found.first()) && agrees(wanted.last(), found.last()) && wildcard(pattern, name)
}

fn is_harmless(name: &str) -> bool {
    let ending = name.rsplit('.').next().unwrap_or_default();
    listed(HARMLESS_ENDINGS, ending)
        || has_word(name, PATTERNS) && !listed(KEY_ENDINGS, ending)
        || ["process.env", "import.meta.env", "deno.env", "bun.env"].contains(&name)
}

/// The name that this one is a backup of: `a~`, `a.bak`, `a-old`, `a.1`, `#a#`, or BSD sed's `a-e`.
fn original_of(name: &str) -> Option<&str> {
    if let Some(original) = name.strip_suffix(['~', '#']) {
        return Some(original.trim_start_matches('#'));
    }
    let (original, ending) =
        name.rsplit_once(['.', '-', '_']).filter(|(original, _)| !original.is_empty())?;
    let is_number = ending.trim_start_matches('~').bytes().all(|letter| letter.is_ascii_digit());
    (is_number || ending == "e" || ending.len() > 2 && listed(BACKUP_ENDINGS, ending)).then_some(original)
}

/// Whether a file is a pattern to copy, such as `.env.example`.
pub fn is_example(path: &Path) -> bool {
    has_word(&path.file_name().unwrap_or_default().to_string_lossy().to_lowercase(), PATTERNS)
}

/// Whether `new` is an env file, and `source` the example that one is made from.
pub fn is_made_from_example(new: &Path, source: &Path) -> bool {
    let [new, source] =
        [new, source].map(|path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase());
    let is_env = |name: &str| has_word(name, "env envrc vars");
    is_env(&new) && is_env(&source) && has_word(&source, PATTERNS)
}

fn has_word(name: &str, words: &str) -> bool {
    name.split(['.', '-', '_']).any(|word| listed(words, word))
}
