//! Picking words out of lists, names and addresses.

/// Whether `word` is one of the space-separated `words`. The tables list names this way.
pub fn listed(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

/// The words of a name in any of the usual spellings, in lower case: `readFile` and `READ_FILE` are `read` and `file`.
pub fn words_in_name(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The host in an address, which may lack its scheme.
pub fn host(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let with_port = authority.rsplit('@').next().unwrap_or_default();
    with_port
        .split_inclusive(']')
        .next()
        .filter(|host| host.ends_with(']'))
        .unwrap_or_else(|| with_port.split(':').next().unwrap_or_default())
}
