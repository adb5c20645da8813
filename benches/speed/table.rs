//! Rows that compare two measurements.

use std::sync::atomic::{AtomicBool, Ordering};

static HAS_MISSED_A_GOAL: AtomicBool = AtomicBool::new(false);

pub fn has_missed_a_goal() -> bool {
    HAS_MISSED_A_GOAL.load(Ordering::Relaxed)
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.1} s"),
    }
}

pub fn size(bytes: f64) -> String {
    format!("{:.0} MB", bytes / 1e6)
}

pub fn header() {
    println!("| Work | Ours | Beside | Theirs | Result |\n|---|---|---|---|---|");
}

/// `goal` is the largest ratio that is allowed. It is named only if it is missed.
pub fn result([ours, theirs]: [f64; 2], goal: Option<f64>) -> String {
    let ratio = ours / theirs;
    match goal {
        Some(most) if ratio > most => {
            HAS_MISSED_A_GOAL.store(true, Ordering::Relaxed);
            format!("{ratio:.2}× (MISSED {most})")
        }
        _ if ratio < 0.1 => format!("{:.0}× faster", 1.0 / ratio),
        _ => format!("{ratio:.2}×"),
    }
}

pub fn row(
    work: &str,
    beside: &str,
    figures @ [ours, theirs]: [f64; 2],
    unit: fn(f64) -> String,
    goal: Option<f64>,
) {
    println!(
        "| {work} | {} | {beside} | {} | {} |",
        unit(ours),
        unit(theirs),
        result(figures, goal)
    );
}
