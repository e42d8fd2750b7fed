//! Says what is wrong with a path into a resource, and what was meant.

use super::schema_path::{Fault, Misstep, respelt, spelt};
use super::words::{did_you_mean, suggestion};
use crate::syntax::Step;

pub(crate) struct Explained {
    pub message: String,
    /// The whole path as it was most likely meant.
    pub meant: Option<String>,
}

pub(crate) fn explain(type_name: &str, path: &[Step], misstep: &Misstep<'_>) -> Explained {
    let (at, step) = (misstep.at, &path[misstep.at]);
    let parent = if at == 0 { type_name.to_owned() } else { spelt(&path[..at]) };
    let name = step.name().cloned().unwrap_or_default();
    let (problem, meant) = match misstep.kind {
        Fault::Unknown(object) => {
            let near = suggestion(&name, object.iter().map(|member| member.name.as_str()));
            let meant = near.map(|near| respelt(path, at, &[Step::Attribute(near.into())]));
            (format!("`{parent}` has no attribute `{name}`"), meant)
        }
        Fault::IntoPrimitive => (format!("`{parent}` is a single value, with nothing inside it"), Some(parent.clone())),
        Fault::IntoSet => (format!("`{parent}` is a set, whose elements have no address"), None),
        Fault::MissingIndex => {
            let meant = respelt(path, at, &[Step::Index(0), Step::Attribute(name)]);
            (format!("`{parent}` is a list, so an index must come first"), Some(meant))
        }
        Fault::UnexpectedIndex => {
            let steps = Vec::from_iter(step.name().cloned().map(Step::Attribute));
            (format!("`{parent}` takes no index"), Some(respelt(path, at, &steps)).filter(|meant| !meant.is_empty()))
        }
    };
    Explained { message: format!("{problem}{}", did_you_mean(meant.as_ref())), meant }
}
