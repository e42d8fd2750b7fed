//! `yamlencode`, laid out as libyaml does it.

use crate::eval::Value;

/// A quoted string is folded at the first space past this column.
const WIDTH: usize = 80;
/// A longer key takes another form.
const MAX_KEY: usize = 128;

/// Nothing for a value that is partly unknown, or that needs one of the rarer forms.
pub(super) fn encode(value: &Value) -> Option<String> {
    let mut writer = Writer { text: String::new(), column: 0 };
    writer.node(value, 0)?;
    writer.line(0);
    let is_plain = value.is_null() || matches!(value, Value::Bool(_) | Value::Number(_));
    Some(writer.text + if is_plain { "...\n" } else { "" })
}

struct Writer {
    text: String,
    column: usize,
}

impl Writer {
    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    fn line(&mut self, indent: usize) {
        if self.column > 0 {
            self.text.push('\n');
        }
        self.column = 0;
        self.write(&" ".repeat(indent));
    }

    /// Starts where the text stands. Further lines go at `indent`.
    fn node(&mut self, value: &Value, indent: usize) -> Option<()> {
        match value {
            Value::Unknown(_) => return None,
            Value::Null | Value::NullOf(_) => self.write("null"),
            Value::Bool(_) | Value::Number(_) => self.write(&value.to_text().ok()?),
            Value::String(text) => self.string(text, indent.max(2))?,
            Value::Sequence(_, items) if items.is_empty() => self.write("[]"),
            Value::Mapping(_, fields) if fields.is_empty() => self.write("{}"),
            Value::Sequence(_, items) => {
                for (at, item) in items.iter().enumerate() {
                    if at > 0 {
                        self.line(indent);
                    }
                    self.write("- ");
                    self.node(item, indent + 2)?;
                }
            }
            Value::Mapping(_, fields) => {
                for (at, (key, field)) in fields.iter().enumerate() {
                    if at > 0 {
                        self.line(indent);
                    }
                    if key.len() > MAX_KEY || key.contains(['\n', '\r']) {
                        return None;
                    }
                    self.quoted(key, None)?;
                    self.write(":");
                    let inner = if field.items().is_ok() { indent } else { indent + 2 };
                    if field.elements().next().is_some() {
                        self.line(inner)
                    } else {
                        self.write(" ")
                    }
                    self.node(field, inner)?;
                }
            }
        }
        Some(())
    }

    fn string(&mut self, text: &str, indent: usize) -> Option<()> {
        let is_block = text.contains('\n') && !text.ends_with(' ') && !text.contains(" \n");
        if !is_block || !text.chars().all(|char| char == '\n' || is_printed(char)) {
            return self.quoted(text, Some(indent));
        }
        if text == "\n" || text.ends_with("\n\n") {
            return None;
        }
        self.write(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.write(if text.ends_with('\n') { "" } else { "-" });
        for line in text.split_terminator('\n') {
            self.text.push('\n');
            self.column = 0;
            if !line.is_empty() {
                self.write(&" ".repeat(indent));
                self.write(line);
            }
        }
        Some(())
    }

    /// Without an indent, it stays on one line.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Option<()> {
        self.write("\"");
        for (at, char) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + char.len_utf8()..]);
            let folds = self.column > WIDTH && !before.is_empty() && !before.ends_with(' ') && !after.is_empty();
            match (char, indent) {
                (' ', Some(indent)) if folds => {
                    self.line(indent);
                    self.write(if after.starts_with(' ') { "\\" } else { "" });
                }
                ('"' | '\\' | '\n' | '\r' | '\t', _) => self.write(&char.escape_default().to_string()),
                _ if is_printed(char) => self.write(char.encode_utf8(&mut [0; 4])),
                ('\u{10000}'.., _) => self.write(&format!("\\U{:08X}", u32::from(char))),
                _ => return None,
            }
        }
        self.write("\"");
        Some(())
    }
}

fn is_printed(char: char) -> bool {
    matches!(char, ' '..='~' | '\u{a0}'..='\u{2027}' | '\u{202a}'..='\u{fefe}' | '\u{ff00}'..='\u{fffd}')
}
