//! What can be wrong with a piece of text.

use std::fmt;

use smol_str::SmolStr;

use super::Span;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault {
    pub span: Span,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Problem {
    Expected(&'static str),
    Unclosed(&'static str),
    UnclosedHeredoc,
    Invalid(&'static str),
    Redefined(SmolStr),
    /// A form that only Terraform 0.11 and older accept, and what to write instead.
    Legacy(&'static str),
    /// The real tools skip such bytes in a comment and nowhere else.
    NotUtf8 {
        only_in_comments: bool,
    },
    FileTooLarge,
    BlockTooLarge,
    TooDeep,
    TooBroken,
}

impl Problem {
    /// Past one of our own limits, which says nothing about the text being valid.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::FileTooLarge | Self::BlockTooLarge | Self::TooDeep | Self::TooBroken)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expected(what) => write!(f, "expected {what}"),
            Self::Unclosed(what) => write!(f, "this {what} is never closed"),
            Self::UnclosedHeredoc => f.write_str("this heredoc is never closed; its marker must stand alone on a line"),
            Self::Invalid(why) => f.write_str(why),
            Self::Redefined(name) => write!(f, "`{name}` is already set here; keep one of the two"),
            Self::Legacy(advice) => write!(f, "Terraform 0.11 syntax: {advice}"),
            Self::NotUtf8 { only_in_comments: true } => {
                f.write_str("a comment in this file is not UTF-8, so no fix is offered here; save the file as UTF-8")
            }
            Self::NotUtf8 { .. } => f.write_str("this file is not UTF-8, so it cannot be read; save it as UTF-8"),
            Self::FileTooLarge => f.write_str("this file is over the limit of 16 MiB and was not checked"),
            Self::BlockTooLarge => f.write_str("this block is over the limit of 1 MiB and was not checked"),
            Self::TooDeep => f.write_str("nesting here is over the limit of 128 levels and was not checked"),
            Self::TooBroken => f.write_str("the rest of this file was not checked: too much before it is unclosed"),
        }
    }
}
