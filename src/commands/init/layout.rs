//! This module tells from a repository's files where its source and tests lie.

use std::collections::{BTreeMap, BTreeSet};

use crate::text::{listed, wildcard};

const SOURCE: &str = "c cc clj cpp cs cxx dart el erl ex exs fs go h hpp hs java jl js jsx cjs mjs kt lua m ml mm nim php pl pm py pyi r rb rs \
    scala sh svelte swift tf ts tsx cts mts vue zig";
/// The code in these folders is not the product's own.
const ASIDE: &str = "doc docs docs_src documentation website site example examples sample samples demo demos playground script scripts tools hack ci \
    bench benches benchmark benchmarks benchsuite fuzz vendor vendored third_party third-party node_modules build dist target m4 \
    public static assets patches";
const TESTS: &str = "test tests __tests__ spec specs e2e testdata";
/// Beside a manifest, these say how to build and are no source.
const CONFIGURATION: &str = "*.config.* *.conf.* *.setup.* *.workspace.* .* setup.py noxfile.py conftest.py conf.py build.rs gulpfile.* Gruntfile.*";

/// Returns globs for the source and tests among `files`, whose paths start at the top.
pub fn scope(files: &[String], members: &[String]) -> Vec<String> {
    let members: Vec<Vec<&str>> = members.iter().map(|glob| glob.split('/').collect()).collect();
    // For the glob of each member, and for no member, this gathers the folders and the loose files in it.
    let mut units: BTreeMap<String, (BTreeSet<String>, BTreeSet<String>)> = BTreeMap::new();
    for file in files
        .iter()
        .filter(|file| !file.contains(['*', '?', '{', '}', ',']) && !file.contains(char::is_control))
    {
        let parts: Vec<&str> = file.split('/').collect();
        let owner = owner(&parts, &members);
        let name = parts[parts.len() - 1];
        let unit = parts[owner.len()];
        let is_aside = |part: &&str| listed(ASIDE, part) || part.starts_with('.');
        let is_source = name.rsplit_once('.').is_some_and(|(_, extension)| listed(SOURCE, extension));
        let is_loose = parts.len() == owner.len() + 1;
        if parts[..=owner.len()].iter().any(is_aside) || !(is_source || !is_loose && listed(TESTS, unit)) {
            continue;
        }
        let (folders, loose) = units.entry(owner.join("/")).or_default();
        if !is_loose {
            folders.insert(unit.to_owned());
        } else {
            loose.extend(loose_glob(name));
        }
    }
    let mut globs = Vec::new();
    for (owner, (folders, loose)) in units {
        if owner.is_empty() {
            globs.extend(folders.into_iter().map(|folder| format!("{folder}/**")).chain(loose));
            continue;
        }
        globs.extend(choice(folders).map(|folders| format!("{owner}/{folders}/**")));
        globs.extend(choice(loose).map(|loose| format!("{owner}/{loose}")));
    }
    globs
}

/// Returns the parts of the glob of the closest member that holds a file. A file beside the members, in a
/// folder that holds some, gets that folder, so that their manifests are not taken in with it.
fn owner<'a>(parts: &[&'a str], members: &[Vec<&'a str>]) -> Vec<&'a str> {
    let folders = &parts[..parts.len() - 1];
    // A member among the tests is a fixture.
    if listed(TESTS, parts[0]) {
        return Vec::new();
    }
    let depth = |member: &Vec<&str>| {
        member.iter().zip(folders).take_while(|(glob, part)| wildcard(glob, part)).count()
    };
    if let Some(member) =
        members.iter().filter(|member| depth(member) == member.len()).max_by_key(|member| member.len())
    {
        let is_sibling =
            |other: &&Vec<&str>| other.len() > 1 && other[..other.len() - 1] == member[..member.len() - 1];
        let has_many_siblings = members.iter().filter(is_sibling).count() > 2;
        return if has_many_siblings {
            [&member[..member.len() - 1], &["*"]].concat()
        } else {
            member.clone()
        };
    }
    folders[..members.iter().map(depth).max().unwrap_or(0)].to_vec()
}

/// A source file beside a manifest stands for all of its kind, unless that kind is also used to configure.
fn loose_glob(name: &str) -> Option<String> {
    let extension = name.rsplit('.').next()?;
    if CONFIGURATION.split(' ').any(|glob| wildcard(glob, name)) || extension == "sh" {
        return None;
    }
    if name.ends_with(".d.ts") {
        return Some("*.d.ts".to_owned());
    }
    Some(if listed("js cjs mjs ts cts mts", extension) { name.to_owned() } else { format!("*.{extension}") })
}

fn choice(names: BTreeSet<String>) -> Option<String> {
    match &Vec::from_iter(names)[..] {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(format!("{{{}}}", several.join(","))),
    }
}
