//! This is the one check before a file's text goes into a comment, a held request or the page.

use std::path::Path;

use crate::context::Context;
use crate::journal::Texts;
use crate::model::Version;

/// Returns whether this text of this path must not be shown.
pub fn hides(context: &Context, texts: &Texts, path: &Path, version: &Version) -> bool {
    texts.is_secret(path, version)
        || context.credentials.include(path)
        || context.credentials.include(&crate::platform::paths::resolve(path))
}
