//! .NET.

use super::{Declared, Ecosystem, MANAGER, Manager};

pub const NUGET: Ecosystem = Ecosystem {
    name: "nuget",
    manifests: &[],
    other_lists: &["*.csproj", "*.fsproj", "*.vbproj", "directory.packages.props"],
    declared: |text| Some(read(text)),
    guessed: read,
    requested: |argument| argument.split('@').next().map(str::to_owned),
    canonical: str::to_lowercase,
    nests: false,
    managers: &[Manager {
        names: "dotnet",
        valued: "-v --version -f --framework -s --source --package-directory --project",
        adds: "add package,add * package,package add",
        folder: "--project",
        ..MANAGER
    }],
};

fn read(text: &str) -> Vec<Declared> {
    let elements = text
        .split('<')
        .filter(|element| element.starts_with("PackageReference") || element.starts_with("PackageVersion"));
    elements
        .filter_map(|element| element.split_once("Include=\"")?.1.split('"').next())
        .map(Declared::outside)
        .collect()
}
