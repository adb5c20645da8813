//! What a panic prints.

use std::io::{self, Write};

const EXIT_BUG: i32 = 70;

/// A panic's message may quote the data that caused it, so only its location is shown.
pub fn hide_panic_messages() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        _ = writeln!(
            io::stderr(),
            "error: bootstrap-cluster has a bug at {place}; please report it"
        );
        std::process::exit(EXIT_BUG);
    }));
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[test]
    fn a_panic_exits_with_its_own_code_and_hides_its_message() {
        if std::env::var_os("PANIC_NOW").is_some() {
            super::hide_panic_messages();
            panic!("hunter2");
        }
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["a_panic_exits_with_its_own_code", "--nocapture"])
            .env("PANIC_NOW", "1")
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(super::EXIT_BUG));
        assert!(stderr.contains("has a bug at src/cli/process.rs"), "{stderr}");
        assert!(!stderr.contains("hunter2"));
    }
}
