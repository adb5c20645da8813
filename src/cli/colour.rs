//! Colour for a terminal.

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;

/// The default has no colour.
#[derive(Clone, Copy, Default)]
pub struct Palette {
    has_colour: bool,
}

impl Palette {
    pub fn for_stream(stream: &impl RawStream) -> Palette {
        Palette { has_colour: AutoStream::choice(stream) != ColorChoice::Never }
    }

    pub fn paint(self, colour: AnsiColor, text: &str) -> String {
        if !self.has_colour {
            return text.to_owned();
        }
        let style = colour.on_default();
        format!("{style}{text}{style:#}")
    }

    /// Paints the severity at the start of a line.
    pub fn label(self, line: &str) -> String {
        for (label, colour) in [("error:", AnsiColor::Red), ("warning:", AnsiColor::Yellow)] {
            if let Some(rest) = line.strip_prefix(label) {
                return self.paint(colour, label) + rest;
            }
        }
        line.to_owned()
    }
}
