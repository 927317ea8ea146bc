//! Lines of terminal text. Users' text passes through here, and cannot act on the terminal.

const LABEL_WIDTH: usize = 10;

#[derive(Default)]
pub struct Page {
    text: String,
    /// Values longer than this are cut, unless it is `None`.
    pub width: Option<usize>,
}

impl Page {
    pub fn cut_at(width: usize) -> Self {
        Self { text: String::new(), width: Some(width) }
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        for letter in text.as_ref().trim_end().chars() {
            let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            match letter {
                '\n' | '\t' => self.text.push(' '),
                _ if letter.is_control() || reorders => self.text.extend(letter.escape_default()),
                _ => self.text.push(letter),
            }
        }
        self.text.push('\n');
    }

    /// A line that may be cut.
    pub fn short(&mut self, text: impl AsRef<str>) {
        let text = text.as_ref();
        match self.width.filter(|width| text.chars().count() > *width) {
            Some(width) => self.line(text.chars().take(width - 1).chain(['…']).collect::<String>()),
            None => self.line(text),
        }
    }

    pub fn field(&mut self, label: &str, text: &str) {
        self.short(format!("   {label:LABEL_WIDTH$} {text}"));
    }

    /// A field that is of no use unless whole.
    pub fn whole_field(&mut self, label: &str, text: &str) {
        self.line(format!("   {label:LABEL_WIDTH$} {text}"));
    }

    /// A field of several lines, each whole.
    pub fn lines_field(&mut self, label: &str, text: &str) {
        text.lines()
            .enumerate()
            .for_each(|(place, line)| self.whole_field(if place == 0 { label } else { "" }, line));
    }

    /// A blank line, unless there is one already or nothing yet.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}
