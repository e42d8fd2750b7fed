//! Wording that messages share.

use std::fmt::Display;

/// The candidate that `word` is most likely a misspelling of, if one is close and no other is as close.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = (word.chars().count() / 3).clamp(1, 4);
    let folded = word.to_lowercase().replace('-', "_");
    let near =
        candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= limit && *candidate != word);
    let mut ranked: Vec<_> = near
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase().replace('-', "_")), candidate))
        .collect();
    ranked.sort_unstable();
    ranked.dedup();
    match ranked[..] {
        [(best, _), (second, _), ..] if best == second => None,
        [(best, candidate), ..] if best <= limit => Some(candidate),
        _ => None,
    }
}

/// "; did you mean `x`?", or nothing.
pub(crate) fn did_you_mean(suggestion: Option<impl Display>) -> String {
    suggestion.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// "`a`, `b` and `c`". Of more than `most` names, the rest are only counted.
pub(crate) fn listed<T: Display>(names: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut parts: Vec<_> = names.by_ref().take(most).map(|name| format!("`{name}`")).collect();
    parts.extend(Some(names.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match parts.pop() {
        Some(last) if !parts.is_empty() => format!("{} and {last}", parts.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// "1 dependency", "2 dependencies"
pub(crate) fn dependencies(count: usize) -> String {
    format!("{count} {}", if count == 1 { "dependency" } else { "dependencies" })
}
