//! Maven and Gradle, which name a package `group:artifact`.

use super::{Declared, ECOSYSTEM, Ecosystem};

pub const MAVEN: Ecosystem = Ecosystem {
    name: "maven",
    manifests: &["pom.xml"],
    declared: in_pom,
    guessed: in_pom_fragment,
    ..ECOSYSTEM
};

/// A build script is a program, so only coordinates that it spells out are seen.
pub const GRADLE: Ecosystem = Ecosystem {
    name: "maven",
    manifests: &["build.gradle", "build.gradle.kts"],
    declared: |text| Some(in_build_script(text)),
    guessed: in_build_script,
    ..ECOSYSTEM
};

/// A configuration's name ends in one of these, as `testImplementation` does.
const CONFIGURATIONS: [&str; 10] = [
    "implementation",
    "api",
    "compileonly",
    "runtimeonly",
    "compile",
    "runtime",
    "annotationprocessor",
    "kapt",
    "ksp",
    "classpath",
];

fn in_pom(text: &str) -> Option<Vec<Declared>> {
    let pom = roxmltree::Document::parse(text).ok()?;
    let field = |node: roxmltree::Node, name: &str| {
        Some(node.children().find(|child| child.tag_name().name() == name)?.text()?.trim().to_owned())
    };
    let project = pom.root_element();
    let parent = project.children().find(|child| child.tag_name().name() == "parent");
    let own_group = field(project, "groupId").or_else(|| field(parent?, "groupId"));
    let mut all = Vec::new();
    for dependency in pom.descendants().filter(|node| node.tag_name().name() == "dependency") {
        let (group, artifact) =
            (field(dependency, "groupId").unwrap_or_default(), field(dependency, "artifactId")?);
        // A module of the same build has the project's group and version.
        let has_own_version =
            field(dependency, "version").is_none_or(|version| version.starts_with("${project."));
        let local = group.starts_with("${project.") || Some(&group) == own_group.as_ref() && has_own_version;
        all.push(Declared::new(&format!("{group}:{artifact}"), local));
    }
    Some(all)
}

fn in_pom_fragment(text: &str) -> Vec<Declared> {
    let one = |dependency: &str| {
        let field = |tag: &str| Some(dependency.split_once(tag)?.1.split('<').next()?.trim());
        Some(Declared::outside(&format!("{}:{}", field("<groupId>")?, field("<artifactId>")?)))
    };
    text.split("<dependency>").skip(1).filter_map(one).collect()
}

fn in_build_script(text: &str) -> Vec<Declared> {
    let (mut all, mut in_comment) = (Vec::new(), false);
    for line in text.lines().map(str::trim) {
        in_comment |= line.starts_with("/*");
        if !in_comment {
            let code = line.split("//").next().unwrap_or_default();
            all.extend(code.split(['{', ';']).filter_map(coordinates));
        }
        in_comment &= !line.contains("*/");
    }
    all
}

/// `implementation("g:a:1")`, or `implementation group: 'g', name: 'a'`.
fn coordinates(statement: &str) -> Option<Declared> {
    let configuration = statement.trim_start().split(['(', ' ']).next()?.to_lowercase();
    if !CONFIGURATIONS.iter().any(|ending| configuration.ends_with(ending)) {
        return None;
    }
    let mut quoted = statement.split(['"', '\'']).skip(1).step_by(2);
    let first = quoted.next()?;
    let (group, artifact) = match first.split(':').collect::<Vec<_>>()[..] {
        [group, artifact, ..] => (group, artifact),
        _ if statement.contains("group") => (first, quoted.next()?),
        _ => return None,
    };
    // `project(":core")` has no group.
    (!group.is_empty()).then(|| Declared::outside(&format!("{group}:{artifact}")))
}
