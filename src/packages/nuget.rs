//! .NET.

use super::{Declared, ECOSYSTEM, Ecosystem, MANAGER, Manager};
use crate::text::listed;

pub const NUGET: Ecosystem = Ecosystem {
    name: "nuget",
    manifests: &["*.csproj", "*.fsproj", "*.vbproj", "directory.packages.props", "directory.build.props"],
    declared,
    guessed,
    requested: |argument| argument.split('@').next().map(str::to_owned),
    canonical: str::to_lowercase,
    managers: &[Manager {
        names: "dotnet",
        valued: "-v --version -f --framework -s --source --package-directory --project",
        adds: "add package,add * package,package add",
        folder: "--project",
        ..MANAGER
    }],
    ..ECOSYSTEM
};

const ELEMENTS: &str = "PackageReference PackageVersion GlobalPackageReference";

fn declared(text: &str) -> Option<Vec<Declared>> {
    let project = roxmltree::Document::parse(text).ok()?;
    let references = project.descendants().filter(|node| listed(ELEMENTS, node.tag_name().name()));
    Some(
        references
            .filter_map(|node| node.attribute("Include"))
            .flat_map(|names| names.split(';'))
            .map(Declared::outside)
            .collect(),
    )
}

fn guessed(text: &str) -> Vec<Declared> {
    let references = text
        .split('<')
        .filter(|element| element.split_whitespace().next().is_some_and(|name| listed(ELEMENTS, name)));
    references
        .filter_map(|element| element.split_once("Include=\"")?.1.split('"').next())
        .map(Declared::outside)
        .collect()
}
