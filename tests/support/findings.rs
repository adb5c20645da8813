//! Parses the errors and warnings on stderr. Only this file knows the format of their lines.

use super::command::Output;

/// `SEVERITY: [FILE[:LINE:COLUMN]: ][FIELD: ]CAUSE; REMEDY [CODE]`
#[derive(Debug)]
pub struct Finding {
    pub severity: String,
    /// "" if the line names none, and so for `field`.
    pub file: String,
    /// The line and the column.
    pub position: Option<(u32, u32)>,
    pub field: String,
    /// The cause and the remedy.
    pub message: String,
    /// "" for an error of the command line.
    pub code: String,
}

impl Finding {
    fn parse(line: &str) -> Option<Self> {
        // kpt indents a function's stderr, and puts each line in quotes.
        let (severity, mut rest) = line.trim_start_matches([' ', '"']).split_once(": ")?;
        if !["error", "warning"].contains(&severity) {
            return None;
        }
        let mut take_part = |matches: fn(&str) -> bool| match rest.split_once(": ") {
            Some((part, after)) if matches(part) => {
                rest = after;
                part
            }
            _ => "",
        };
        let (file, position) = split_position(take_part(is_file));
        let field = take_part(|part| !part.contains(' '));
        let coded =
            rest.trim_end_matches('"').strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
        let (message, code) = coded.unwrap_or((rest, ""));
        let [severity, file, field, message, code] =
            [severity, file, field, message, code].map(str::to_owned);
        Some(Self { severity, file, position, field, message, code })
    }

    /// What the message tells the user to do, or "".
    pub fn remedy(&self) -> &str {
        self.message.split_once("; ").map_or("", |(_, remedy)| remedy.trim())
    }

    /// The words are in the remedy itself. It is not enough that the cause has them.
    #[track_caller]
    pub fn assert_remedy_has(&self, words: &str) {
        assert!(words.contains(char::is_alphanumeric), "{words:?} would match any remedy");
        assert!(self.remedy().contains(words), "no {words:?} in the remedy of {self:#?}");
    }
}

fn is_file(part: &str) -> bool {
    let (file, position) = split_position(part);
    if position.is_some()
        || (file.contains('/') && !file.contains(' ') && !file.starts_with("spec."))
    {
        return true;
    }
    [".yaml", ".yml", ".json", "Kptfile"].iter().any(|ending| file.ends_with(ending))
}

fn split_position(place: &str) -> (&str, Option<(u32, u32)>) {
    let split = || {
        let (rest, column) = place.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        Some((file, Some((line.parse().ok()?, column.parse().ok()?))))
    };
    split().unwrap_or((place, None))
}

impl Output {
    pub fn findings(&self) -> Vec<Finding> {
        self.stderr.lines().filter_map(Finding::parse).collect()
    }

    pub fn errors(&self) -> Vec<Finding> {
        self.findings().into_iter().filter(|finding| finding.severity == "error").collect()
    }

    /// `render` prints its notes on stdout, and kpt on stderr.
    #[track_caller]
    pub fn assert_says(&self, words: &str) -> &Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in {self:#?}"
        );
        self
    }

    /// The code of each error and warning.
    pub fn codes(&self) -> Vec<String> {
        self.findings().into_iter().map(|finding| finding.code).collect()
    }

    /// Stderr has one line, which is an error.
    #[track_caller]
    pub fn only_error(&self) -> Finding {
        let mut errors = self.errors();
        assert!(errors.len() == 1 && self.stderr.lines().count() == 1, "{}", self.stderr);
        errors.remove(0)
    }

    /// The first finding of this severity in this file and field, which must exist.
    #[track_caller]
    pub fn finding(&self, severity: &str, file: &str, field: &str) -> Finding {
        let matches =
            |one: &Finding| [&one.severity, &one.file, &one.field] == [severity, file, field];
        let Some(found) = self.findings().into_iter().find(matches) else {
            panic!("no {severity} in {file:?} at {field:?}:\n{}", self.stderr);
        };
        found
    }

    /// The sops commands that stderr quotes in backticks.
    pub fn sops_commands(&self) -> Vec<&str> {
        let quoted = self.stderr.split('`').skip(1).step_by(2);
        quoted.filter(|text| text.starts_with("sops ")).collect()
    }
}
