//! Tells from its text that a file adds nothing to the index of callers. Searching is far cheaper than parsing.

use std::sync::LazyLock;

use bstr::Finder;

/// Whether a file may call a folder, have a backend or read a state. It errs towards yes.
pub(super) fn is_worth_parsing(text: &str) -> bool {
    static WORDS: LazyLock<[Finder<'_>; 5]> =
        LazyLock::new(|| ["source", "backend", "cloud", "terraform_remote_state", "tfe_outputs"].map(Finder::new));
    let [source, states @ ..] = &*WORDS;
    let opens_block = |rest: &str| rest.starts_with(['"', '{', '/', ' ', '\t']) && !rest.trim_start().starts_with('=');
    states.iter().flat_map(|word| after(word, text)).any(opens_block)
        || (after(source, text).any(may_be_local) && text.contains("module"))
}

/// What follows each place where a word starts.
fn after<'a>(word: &'a Finder<'_>, text: &'a str) -> impl Iterator<Item = &'a str> {
    let mut at = 0;
    let ends = std::iter::from_fn(move || {
        at += word.find(&text[at..])? + word.needle().len();
        Some(at)
    });
    let is_start =
        |end: &usize| !text[..end - word.needle().len()].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    ends.filter(is_start).map(|end| &text[end..])
}

/// For the text after the name `source`: whether it gives a value, other than a literal that is no local path.
fn may_be_local(rest: &str) -> bool {
    let rest = rest.trim_start_matches('"').trim_start();
    let Some(value) = rest.strip_prefix(['=', ':']) else { return rest.starts_with("/*") };
    let Some(text) = value.trim_start().strip_prefix('"') else { return true };
    text.starts_with('.') || text.bytes().find(|byte| b"\"{\\".contains(byte)) != Some(b'"')
}

#[cfg(test)]
mod tests {
    use super::is_worth_parsing;

    #[test]
    fn layout_hides_nothing() {
        for text in [
            "terraform {\n\tbackend\t\"s3\" {}\n}",
            "terraform {\n  backend s3 {}\n}",
            "terraform {\n  cloud{}\n}",
            r#"{"terraform": {"cloud": {}}}"#,
            "data tfe_outputs a {}",
            "module a { source=\"./a\" }",
            "module a { source /* why */ = \"./a\" }",
            "{\"module\": {\"a\": {\"source\":\r\n\"${local.a}\"}}}",
        ] {
            assert!(is_worth_parsing(text), "{text}");
        }
        for text in ["module a { source = \"acme/net/aws\" }", "resource aws_cloudwatch_x a { backend = module.b }"] {
            assert!(!is_worth_parsing(text), "{text}");
        }
    }
}
