//! Which files hold credentials.

use std::path::Path;

use crate::text::wildcard;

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
/// A name with one of these between its dots is a pattern to copy, a public half, or source code.
const HARMLESS: &str = "example sample template dist defaults schema pub md ts js mjs cjs py";

/// Matches whole parts of a path, in any letter case. `more` are further lists like `FILES`.
pub fn is_credential(path: &Path, more: &[&str]) -> bool {
    let text = path.to_string_lossy().to_lowercase().replace('\\', "/");
    let parts: Vec<&str> = text.split('/').collect();
    let ends_with = |parts: &[&str], pattern: &str| {
        let mut parts = parts.iter().rev();
        pattern.rsplit('/').all(|wanted| parts.next().is_some_and(|part| wildcard(wanted, part)))
    };
    let name = parts.last().copied().unwrap_or_default();
    let harmless = name.split(['.', '-', '_']).any(|word| crate::text::listed(HARMLESS, word));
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
