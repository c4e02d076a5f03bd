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

/// Matches whole parts of a path, in any letter case. `more` are further lists like `FILES`.
pub fn is_credential(path: &Path, more: &[&str]) -> bool {
    let text = path.to_string_lossy().to_lowercase().replace('\\', "/");
    let parts: Vec<&str> = text.split('/').collect();
    let ends_with = |parts: &[&str], pattern: &str| {
        let mut parts = parts.iter().rev();
        pattern.rsplit('/').all(|wanted| parts.next().is_some_and(|part| wildcard(wanted, part)))
    };
    let name = parts.last().copied().unwrap_or_default();
    let ending = name.rsplit('.').next().unwrap_or_default();
    let harmless =
        listed(HARMLESS_ENDINGS, ending) || has_word(name, PATTERNS) && !listed(KEY_ENDINGS, ending);
    let is_code = ["process.env", "import.meta.env", "deno.env", "bun.env"].contains(&name);
    (1..=parts.len()).any(|end| FOLDERS.split(' ').any(|folder| ends_with(&parts[..end], folder)))
        || !harmless
            && !is_code
            && [FILES]
                .iter()
                .chain(more)
                .flat_map(|list| list.split_ascii_whitespace())
                .any(|file| ends_with(&parts, file))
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
