//! What builds and tests leave among the ignored files, which nobody would miss.

pub mod caches;

use std::path::Path;

use crate::text::{listed, wildcard};

/// Ignored folders that a tool fills, and can fill again.
const BUILD_FOLDERS: &str = "build dist out target coverage htmlcov bin obj _build _site .build cmake-build-* DerivedData \
    .next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo .vite .turbo .parcel-cache .nx storybook-static \
    .nyc_output .hypothesis .nox .eggs test-results playwright-report .cache .gradle .dart_tool .direnv .terraform \
    .zig-cache zig-out .stack-work dist-newstyle vendor Pods bower_components .yarn .pnpm-store .idea .vs";
/// Ignored files that a compiler or a tool's cache writes beside the source.
const COMPILED: &str = "*.o *.obj *.lo *.d *.gch *.pch *.pyc *.pyo *.class *.elc *.hi *.beam *.gcda *.gcno *.profraw \
    *.tsbuildinfo .eslintcache .stylelintcache .phpunit.result.cache Thumbs.db";
/// Ignored files that only tell how a run went.
const REPORTS: &str = "*.log *.log.* nohup.out *.pid .coverage.* coverage.* cover.out *.coverprofile *.lcov lcov.info \
    junit*.xml *.junit.xml test-results.* *.prof *.stackdump *.tmp *-shm";
const DATABASES: &str = "*.db *.db3 *.sqlite *.sqlite3 *.duckdb *.rdb *-wal *-journal";

const LOCKFILES: &str = "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock \
    Cargo.lock poetry.lock uv.lock pdm.lock Pipfile.lock pylock.toml pixi.lock conda-lock.yml go.sum go.work.sum \
    Gemfile.lock composer.lock packages.lock.json flake.lock mix.lock pubspec.lock Podfile.lock Package.resolved \
    gradle.lockfile .terraform.lock.hcl";

pub fn is_lockfile(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(|name| listed(LOCKFILES, name))
}

fn is_named(names: &str, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    names.split_ascii_whitespace().any(|pattern| wildcard(pattern, &name))
}

/// By its name. That holds only for a folder that git ignores.
pub fn is_build_folder(folder: &Path) -> bool {
    is_named(BUILD_FOLDERS, folder)
}

/// Whether an ignored file or folder is never captured, wherever it lies.
pub fn is_litter(path: &Path, is_folder: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let fits = |rule: &&str| rule.ends_with('/') == is_folder && wildcard(rule.trim_end_matches('/'), &name);
    caches::LITTER.iter().any(fits) || !is_folder && is_named(COMPILED, path)
}

/// Whether an ignored file's loss is not worth a word.
pub fn is_trivial(path: &Path) -> bool {
    let is_in_logs = path.parent().is_some_and(|folder| is_named("log logs", folder));
    is_named(REPORTS, path) || is_in_logs || is_litter(path, false) || is_lockfile(path)
}

pub fn is_database(path: &Path) -> bool {
    is_named(DATABASES, path)
}
