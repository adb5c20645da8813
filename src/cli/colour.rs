//! Colour for a terminal.

#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
}

/// Whether to use colour.
#[derive(Clone, Copy)]
pub struct Palette(pub bool);

impl Palette {
    pub fn paint(self, colour: Colour, text: &str) -> String {
        if self.0 { format!("\x1b[{}m{text}\x1b[0m", colour as u8) } else { text.to_owned() }
    }

    /// Paints the severity at the start of a line.
    pub fn label(self, line: &str) -> String {
        let labels = [("error:", Colour::Red), ("warning:", Colour::Yellow)];
        let painted = labels.into_iter().find_map(|(label, colour)| {
            Some(self.paint(colour, label) + line.strip_prefix(label)?)
        });
        painted.unwrap_or_else(|| line.to_owned())
    }
}
