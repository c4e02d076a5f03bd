//! The reply a hook gives when it can no longer give a considered one.
//!
//! A harness runs the call when its hook crashes or hangs. So the hook keeps a reply ready, and a
//! panic, a stack overflow, a failed allocation or the deadline prints it and exits in good order.
//!
//! This is the only module with `unsafe`: signal handlers cannot be installed without it. A handler
//! reads one leaked, immutable value and calls only `write` and `_exit`, which are async-signal-safe.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicPtr, Ordering};

/// What a hook process prints, and its exit code.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

struct Prepared {
    on_crash: Output,
    on_deadline: Output,
}

static PREPARED: AtomicPtr<Prepared> = AtomicPtr::new(std::ptr::null_mut());

/// Replaces the replies kept ready. The old ones are leaked, since a handler may be reading them.
pub fn prepare(on_crash: Output, on_deadline: Output) {
    PREPARED.store(Box::into_raw(Box::new(Prepared { on_crash, on_deadline })), Ordering::SeqCst);
}

/// From here on a crash, or `seconds` passing, ends in the prepared reply.
pub fn arm(seconds: u32) {
    std::panic::set_hook(Box::new(|panic| {
        system::print(2, &format!("Agent Mixer: {panic}\n"));
        speak(false)
    }));
    system::arm(seconds);
}

/// Prints the considered reply and exits. Nothing prepared is printed after it.
pub fn finish(output: &Output) -> ! {
    let silent = Output { code: output.code, ..Output::default() };
    prepare(silent.clone(), silent);
    emit(output)
}

fn speak(late: bool) -> ! {
    // SAFETY: the pointer is null or comes from `Box::into_raw` in `prepare`, and is never freed.
    match unsafe { PREPARED.load(Ordering::SeqCst).as_ref() } {
        Some(prepared) if late => emit(&prepared.on_deadline),
        Some(prepared) => emit(&prepared.on_crash),
        None => system::exit(0),
    }
}

fn emit(output: &Output) -> ! {
    system::print(1, &output.stdout);
    system::print(2, &output.stderr);
    system::exit(output.code)
}

#[cfg(unix)]
mod system {
    extern "C" fn on_signal(signal: libc::c_int) {
        super::speak(signal == libc::SIGALRM)
    }

    pub fn arm(seconds: u32) {
        // SAFETY: a zeroed `sigaction` is valid, and the handler is async-signal-safe (see above).
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as extern "C" fn(libc::c_int) as usize;
            action.sa_flags = libc::SA_ONSTACK;
            // Rust turns a stack overflow and a failed allocation into SIGABRT.
            for signal in [libc::SIGABRT, libc::SIGALRM] {
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
            // A file-size limit should fail the write, not end the process.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::alarm(seconds);
        }
    }

    pub fn print(descriptor: i32, text: &str) {
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            // SAFETY: the pointer and the length describe one live slice.
            let written = unsafe { libc::write(descriptor, rest.as_ptr().cast(), rest.len()) };
            match usize::try_from(written) {
                Ok(count) if count > 0 => rest = rest.get(count..).unwrap_or_default(),
                _ => return,
            }
        }
    }

    pub fn exit(code: u8) -> ! {
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(code.into()) }
    }
}

#[cfg(not(unix))]
mod system {
    use std::io::Write;

    pub fn arm(seconds: u32) {
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_secs(seconds.into()));
            super::speak(true)
        });
    }

    pub fn print(descriptor: i32, text: &str) {
        let mut stream: Box<dyn Write> =
            if descriptor == 1 { Box::new(std::io::stdout()) } else { Box::new(std::io::stderr()) };
        let _ = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
    }

    pub fn exit(code: u8) -> ! {
        std::process::exit(code.into())
    }
}
