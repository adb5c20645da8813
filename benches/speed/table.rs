//! Rows that compare two measurements.

pub enum Goal {
    TimesFaster(f64),
    AtMostTimes(f64),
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

/// The goal is named only if it is missed.
pub fn result([ours, theirs]: [f64; 2], goal: Goal) -> String {
    match goal {
        Goal::TimesFaster(times) if theirs / ours >= times => {
            format!("{:.1}× faster", theirs / ours)
        }
        Goal::TimesFaster(times) => format!("{:.1}× faster (MISSED {times})", theirs / ours),
        Goal::AtMostTimes(times) if ours / theirs <= times => format!("{:.2}×", ours / theirs),
        Goal::AtMostTimes(times) => format!("{:.2}× (MISSED {times})", ours / theirs),
    }
}

pub fn row(
    work: &str,
    beside: &str,
    figures @ [ours, theirs]: [f64; 2],
    unit: fn(f64) -> String,
    goal: Goal,
) {
    println!(
        "| {work} | {} | {beside} | {} | {} |",
        unit(ours),
        unit(theirs),
        result(figures, goal)
    );
}
