//! The least that any hook costs: a static program that reads stdin. The benchmark compiles it.

fn main() {
    let _ = std::io::Read::read_to_end(&mut std::io::stdin(), &mut Vec::new());
}
