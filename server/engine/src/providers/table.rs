//! Tables of facts: sorted, tab-separated text that is searched in place and parsed a row at a time.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::{facts, hazards, loss};

/// Its first column is `type`, its last is `evidence`, and its lines are sorted.
pub(crate) struct Table {
    /// Under `data/`, without `.tsv`.
    pub path: &'static str,
    pub columns: &'static [&'static str],
    pub text: &'static str,
    pub indexes: OnceLock<Vec<OnceLock<Index>>>,
    /// Parses a line only to see whether it is valid.
    pub check: fn(&str) -> Result<(), String>,
}

/// Each line after its cell in one column, sorted.
type Index = Vec<(&'static str, &'static str)>;

pub(crate) trait Row: Sized + Send + Sync + 'static {
    fn table() -> &'static Table;
    fn parse(line: &str) -> Result<Self, String>;
}

pub(super) fn all() -> impl Iterator<Item = &'static Table> {
    [facts::TABLES, hazards::TABLES, loss::TABLES].into_iter().flatten().map(|table| table())
}

pub(super) fn type_of(line: &str) -> &str {
    line.split('\t').next().unwrap_or(line)
}

impl Table {
    pub(super) fn name(&self) -> &'static str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &'static str> {
        self.text.lines().skip(1)
    }

    /// The lines that have `value` in a column.
    pub(super) fn lines_with(&self, column: &str, value: &str) -> impl Iterator<Item = &'static str> {
        let indexes = self.indexes.get_or_init(|| self.columns.iter().map(|_| OnceLock::new()).collect());
        let index = self.columns.iter().zip(indexes).find(|(name, _)| **name == column).map(|(_, index)| {
            index.get_or_init(|| {
                let mut index = Vec::from_iter(self.lines().filter_map(|line| Some((self.cell(line, column)?, line))));
                index.sort_unstable();
                index
            })
        });
        let from = index.map_or(&[][..], |index| &index[index.partition_point(|(cell, _)| *cell < value)..]);
        from.iter().take_while(move |(cell, _)| *cell == value).map(|(_, line)| *line)
    }

    pub(super) fn cell<'a>(&self, line: &'a str, column: &str) -> Option<&'a str> {
        line.split('\t').nth(self.columns.iter().position(|name| *name == column)?)
    }

    /// The line for a row that a user gave by column name.
    pub(super) fn user_line(&self, row: &BTreeMap<String, String>) -> Result<String, String> {
        let columns = &self.columns[..self.columns.len() - 1];
        for (column, value) in row {
            if !columns.contains(&column.as_str()) {
                return Err(format!("there is no column {column:?}; the columns are {}", columns.join(", ")));
            }
            if value.contains(char::is_control) {
                return Err(format!("`{column}` holds a control character"));
            }
        }
        let mut cells: Vec<_> = columns.iter().map(|column| row.get(*column).map_or("", |cell| cell.trim())).collect();
        cells.push("user");
        let line = cells.join("\t");
        (self.check)(&line)?;
        Ok(line)
    }
}

/// A value in a column. An error continues the sentence that starts with the column's name.
pub(super) trait Cell: Sized {
    fn parse(text: &str) -> Result<Self, String>;
}

/// A type's name, or a dotted path without indexes.
impl Cell for String {
    fn parse(text: &str) -> Result<Self, String> {
        let is_name = |step: &str| !step.is_empty() && step.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        match text {
            "" => Err("is missing".to_owned()),
            _ if text.split('.').all(is_name) => Ok(text.to_owned()),
            _ => Err(format!("must be a name, or a dotted path without indexes, not {text:?}")),
        }
    }
}

/// A value of an argument, as Terraform would convert it to a string.
impl Cell for Box<str> {
    fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() { Err("is missing".to_owned()) } else { Ok(text.into()) }
    }
}

impl Cell for usize {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| format!("must be a whole number, not {text:?}"))
    }
}

/// An empty cell is `no`.
impl Cell for bool {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "yes" | "true" => Ok(true),
            "no" | "false" | "" => Ok(false),
            _ => Err(format!("must be yes or no, not {text:?}")),
        }
    }
}

impl<T: Cell> Cell for Option<T> {
    fn parse(text: &str) -> Result<Self, String> {
        (!text.is_empty()).then(|| T::parse(text)).transpose()
    }
}

impl<T: Cell> Cell for Vec<T> {
    fn parse(text: &str) -> Result<Self, String> {
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(T::parse).collect()
    }
}

pub(super) fn parse_cell<T: Cell>(column: &str, text: Option<&str>) -> Result<T, String> {
    T::parse(text.unwrap_or_default()).map_err(|problem| format!("`{column}` {problem}"))
}

/// The `type` column, where `aws_*` stands for every type of a provider.
pub(super) fn parse_type(text: Option<&str>) -> Result<String, String> {
    let text = text.unwrap_or_default();
    parse_cell::<String>("type", Some(text.strip_suffix("_*").unwrap_or(text))).map(|_| text.to_owned())
}

/// Declares an enum that is written as one of a few words. An empty cell stands for the variant after `else`.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ } $(else $default:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name { $($(#[$variant_doc])* $variant,)+ }

        impl $crate::providers::table::Cell for $name {
            fn parse(text: &str) -> Result<Self, String> {
                match text {
                    $($word => Ok(Self::$variant),)+
                    $("" => Ok(Self::$default),)?
                    _ => Err(format!("must be one of {}, not {text:?}", [$($word),+].join(", "))),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(match self { $(Self::$variant => $word,)+ })
            }
        }
    };
}

/// Declares the row type of each `data/PATH.tsv`, and `TABLES`. Every row also has `type_name` and `evidence`.
///
/// `ResourceType::rows` reads any table. `all NAME` also adds a method that gives a type's rows, and `one NAME` a
/// method that gives the row that wins.
macro_rules! tables {
    ($(
        $(#[$doc:meta])* $row:ident in $path:literal $(one $one:ident)? $(all $all:ident)?
        { $($(#[$column_doc:meta])* $column:ident: $cell:ty,)* }
    )+) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq)]
            pub(crate) struct $row {
                pub type_name: String,
                $($(#[$column_doc])* pub $column: $cell,)*
                pub evidence: super::facts::Evidence,
            }

            impl super::ResourceType {
                $(pub(crate) fn $one(&self) -> Option<&$row> { self.rows().last() })?
                $(pub(crate) fn $all(&self) -> &[$row] { self.rows() })?
            }

            impl super::table::Row for $row {
                fn table() -> &'static super::table::Table {
                    static TABLE: super::table::Table = super::table::Table {
                        path: $path,
                        columns: &["type", $(stringify!($column),)* "evidence"],
                        text: include_str!(concat!("../../data/", $path, ".tsv")),
                        indexes: std::sync::OnceLock::new(),
                        check: |line| <$row as super::table::Row>::parse(line).map(drop),
                    };
                    &TABLE
                }

                fn parse(line: &str) -> Result<Self, String> {
                    let mut cells = line.split('\t');
                    Ok(Self {
                        type_name: super::table::parse_type(cells.next())?,
                        $($column: super::table::parse_cell(stringify!($column), cells.next())?,)*
                        evidence: super::table::parse_cell("evidence", cells.next())?,
                    })
                }
            }
        )+

        pub(super) const TABLES: &[fn() -> &'static super::table::Table] = &[$(<$row as super::table::Row>::table),+];
    };
}

pub(super) use {tables, words};
