//! Using a second core, where there is one to be had.

/// Does both at once, or one after the other if the system gives no thread.
pub fn both<A: Send, B>(first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, &first);
        let second = second();
        (thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(&first), second)
    })
}
