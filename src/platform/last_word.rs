//! The reply a hook gives when it can no longer give a considered one.
//!
//! A harness runs the call when its hook crashes or hangs. So the hook keeps a reply ready, and a
//! panic, a stack overflow, a failed allocation or the deadline prints it and exits in good order.
//! On Windows a failed allocation does not, since it ends the process past every handler.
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

#[cfg(windows)]
mod system {
    use windows_sys::Win32::Foundation::EXCEPTION_STACK_OVERFLOW;
    use windows_sys::Win32::Storage::FileSystem::WriteFile;
    use windows_sys::Win32::System::Console::{GetStdHandle, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE};
    use windows_sys::Win32::System::Diagnostics::Debug::{
        AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
    };
    use windows_sys::Win32::System::Threading::ExitProcess;

    /// Runs on what is left of the stack, of which Rust keeps 20 KiB for this on every thread.
    unsafe extern "system" fn on_exception(exception: *mut EXCEPTION_POINTERS) -> i32 {
        // SAFETY: the system passes a valid record.
        if unsafe { (*(*exception).ExceptionRecord).ExceptionCode } == EXCEPTION_STACK_OVERFLOW {
            super::speak(false)
        }
        EXCEPTION_CONTINUE_SEARCH
    }

    pub fn arm(seconds: u32) {
        // SAFETY: the handler has the signature that is asked for, and lives as long as the process.
        unsafe { AddVectoredExceptionHandler(1, Some(on_exception)) };
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_secs(seconds.into()));
            super::speak(true)
        });
    }

    pub fn print(descriptor: i32, text: &str) {
        let stream = if descriptor == 1 { STD_OUTPUT_HANDLE } else { STD_ERROR_HANDLE };
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            let length = u32::try_from(rest.len()).unwrap_or(u32::MAX);
            let mut written = 0;
            // SAFETY: the pointer and the length lie within one live slice.
            let succeeded = unsafe {
                WriteFile(GetStdHandle(stream), rest.as_ptr(), length, &mut written, std::ptr::null_mut())
            };
            if succeeded == 0 || written == 0 {
                return;
            }
            rest = rest.get(written as usize..).unwrap_or_default();
        }
    }

    pub fn exit(code: u8) -> ! {
        // SAFETY: `ExitProcess` has no preconditions.
        unsafe { ExitProcess(code.into()) }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    fn overflow() -> u8 {
        let frame = black_box([1_u8; 1024]);
        if black_box(true) { overflow().wrapping_add(frame[0]) } else { 0 }
    }

    /// No input is known to get this far, so the test starts itself again and overflows there.
    #[test]
    fn a_stack_overflow_ends_in_the_prepared_reply() {
        if std::env::var_os("OVERFLOW").is_some() {
            prepare(Output { stdout: "prepared".into(), stderr: String::new(), code: 7 }, Output::default());
            arm(60);
            overflow();
        }
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.arg("a_stack_overflow_ends_in").env("OVERFLOW", "1").output().unwrap();
        assert!(output.stdout.ends_with(b"prepared") && output.status.code() == Some(7), "{output:?}");
    }
}
