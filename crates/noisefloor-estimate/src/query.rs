//! Reading a query, and handing it to its scheme.

use std::fmt::Write;

use noisefloor::Set;

use crate::error::require;
use crate::text::aligned;
use crate::{Error, Report, commit, firekite, leda, rlwe, spring};

/// A parameter's name, its least and greatest value, and its meaning.
pub(crate) struct Parameter(
    pub(crate) &'static str,
    pub(crate) f64,
    pub(crate) f64,
    pub(crate) &'static str,
);

/// What a scheme can be asked.
pub(crate) struct Form {
    pub(crate) scheme: &'static str,
    pub(crate) parameters: &'static [Parameter],
    pub(crate) answer: fn(&Query) -> Result<Report, Error>,
}

const ESTIMATES: [Form; 5] = [leda::FORM, rlwe::FORM, firekite::FORM, commit::FORM, spring::FORM];
const SEARCHES: [Form; 2] = [leda::search::FORM, firekite::search::FORM];

/// Estimates a set, such as `"rlwe-256"`; a variant of one, such as `"rlwe-256 u=2 drop=7"`; or
/// free parameters, such as `"firekite m=768 n=4096 k=64"`.
///
/// # Errors
///
/// If the name is unknown, or a parameter is unknown, missing, past its limits or at odds with
/// another.
pub fn estimate(query: &str) -> Result<Report, Error> {
    let (name, words) = split(query);
    let set = Set::by_name(&name).ok();
    let scheme = set.map_or(name.as_str(), |set| set.scheme());
    let form = ESTIMATES.iter().find(|form| form.scheme == scheme).ok_or_else(|| unknown(&name))?;
    (form.answer)(&Query::new(form, set, &words)?)
}

fn unknown(name: &str) -> Error {
    let way_out = match Set::all().find(|set| name.len() > 2 && set.name().contains(name)) {
        Some(set) => format!("give a whole name, such as {set}"),
        None => {
            format!("start with a set, or one of {}", ESTIMATES.map(|form| form.scheme).join(", "))
        }
    };
    Error::new(format_args!("\"{name}\" is no set or scheme; {way_out}"))
}

/// Designs a set for a goal, such as `"leda category=1 dfr=128"` or `"firekite level=128"`, and
/// estimates it.
///
/// # Errors
///
/// As for [`estimate`], and if no set within the limits reaches the goal.
pub fn search(goal: &str) -> Result<Report, Error> {
    let (name, words) = split(goal);
    let form = SEARCHES.iter().find(|form| form.scheme == name).ok_or_else(|| {
        Error::new(format_args!(
            "there is no search for \"{name}\"; try leda category=1, or firekite level=128"
        ))
    })?;
    (form.answer)(&Query::new(form, None, &words)?)
}

/// The parameters of every scheme and search, with their limits, as text.
pub fn help() -> String {
    let mut text = String::new();
    for (what, forms) in [("Parameters of", &ESTIMATES[..]), ("Goals of a search for", &SEARCHES)] {
        for form in forms {
            let row = |Parameter(name, least, most, meaning): &Parameter| {
                vec![
                    String::new(),
                    name.to_string(),
                    format!("{least} to {most}"),
                    meaning.to_string(),
                ]
            };
            let rows: Vec<_> = form.parameters.iter().map(row).collect();
            let _ = writeln!(text, "{what} {}:\n{}", form.scheme, aligned(&rows, &[]));
        }
    }
    text.trim_end().into()
}

/// The name and the other words. Case, commas between words and spaces around `=` do not matter.
fn split(query: &str) -> (String, Vec<String>) {
    let mut words: Vec<String> = Vec::new();
    for word in query.to_lowercase().split_whitespace() {
        match words.last_mut() {
            Some(last) if continues(last, word) => *last += word,
            _ => words.push(word.into()),
        }
    }
    let mut words = words.iter().map(|word| word.trim_end_matches(',').to_owned());
    (words.next().unwrap_or_default(), words.collect())
}

fn continues(last: &str, word: &str) -> bool {
    let is_value = !word.contains('=') && word.starts_with(|c: char| !c.is_alphabetic());
    word.starts_with('=') || (last.ends_with(['=', ',']) && is_value)
}

/// The parameters that were given, and the set that supplies the others.
pub(crate) struct Query {
    form: &'static Form,
    pub(crate) set: Option<Set>,
    /// In the order of the form.
    given: Vec<Option<String>>,
}

impl Query {
    fn new(form: &'static Form, set: Option<Set>, words: &[String]) -> Result<Self, Error> {
        let mut given = vec![None; form.parameters.len()];
        for word in words {
            let (name, value) = word.split_once('=').unzip();
            let found = form.parameters.iter().position(|known| Some(known.0) == name);
            let Some((index, value)) = found.zip(value) else {
                let searches = SEARCHES.iter().filter(|search| search.scheme == form.scheme);
                if let Some(goal) =
                    searches.flat_map(|search| search.parameters).find(|goal| Some(goal.0) == name)
                {
                    return Err(Error::of(
                        goal.0,
                        format_args!(
                            "it is the goal of a search, which the command starts with --search {}",
                            form.scheme
                        ),
                    ));
                }
                let names: Vec<_> = form.parameters.iter().map(|known| known.0).collect();
                return Err(Error::new(format_args!(
                    "\"{word}\" is no parameter here; write NAME=VALUE, where NAME is one of {}",
                    names.join(", ")
                )));
            };
            let first = given[index].replace(value.to_owned()).is_none();
            require!(first, form.parameters[index].0, "it is given twice; keep one");
        }
        Ok(Self { form, set, given })
    }

    pub(crate) fn scheme(&self) -> &'static str {
        self.form.scheme
    }

    /// The query in its usual spelling.
    pub(crate) fn text(&self) -> String {
        let pairs = self.form.parameters.iter().zip(&self.given);
        let pairs =
            pairs.filter_map(|(known, value)| Some(format!(" {}={}", known.0, value.as_ref()?)));
        self.set.map_or(self.form.scheme, Set::name).to_owned() + &pairs.collect::<String>()
    }

    /// Whether any of these parameters was given.
    pub(crate) fn gives(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.find(name).1.is_some())
    }

    /// The set, if the query leaves it as it is.
    pub(crate) fn unchanged(&self) -> Option<Set> {
        self.set.filter(|_| self.given.iter().all(Option::is_none))
    }

    /// A whole number within its limits, if one was given.
    pub(crate) fn optional(&self, name: &str) -> Result<Option<usize>, Error> {
        let (known, text) = self.find(name);
        text.map(|text| whole(known, text)).transpose()
    }

    /// The same, but `default` stands in for it, and with neither it is an error.
    pub(crate) fn whole(&self, name: &str, default: Option<usize>) -> Result<usize, Error> {
        self.optional(name)?.or(default).ok_or_else(|| self.missing(name))
    }

    /// Whole numbers with commas between them.
    pub(crate) fn list(&self, name: &str) -> Result<Option<Vec<usize>>, Error> {
        let (known, text) = self.find(name);
        text.map(|text| text.split(',').map(|item| whole(known, item)).collect()).transpose()
    }

    /// A decimal or a fraction.
    pub(crate) fn real(&self, name: &str, default: Option<f64>) -> Result<f64, Error> {
        let (known, Some(text)) = self.find(name) else {
            return default.ok_or_else(|| self.missing(name));
        };
        let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
        let parts = top.parse::<f64>().ok().zip(bottom.parse::<f64>().ok());
        within(known, "number", text, parts.map(|(top, bottom)| top / bottom))
    }

    fn find(&self, name: &str) -> (&'static Parameter, Option<&str>) {
        let index = self.form.parameters.iter().position(|known| known.0 == name);
        let index = index.expect("a scheme reads only the parameters of its form");
        (&self.form.parameters[index], self.given[index].as_deref())
    }

    fn missing(&self, name: &str) -> Error {
        let Parameter(name, least, most, meaning) = self.find(name).0;
        Error::of(
            name,
            format_args!("it is missing; add {name}=N, from {least} to {most}: {meaning}"),
        )
    }
}

fn whole(known: &Parameter, text: &str) -> Result<usize, Error> {
    let value = text.parse::<u32>().ok().map(f64::from);
    within(known, "whole number", text, value).map(|value| value as usize)
}

fn within(known: &Parameter, kind: &str, text: &str, value: Option<f64>) -> Result<f64, Error> {
    let &Parameter(name, least, most, _) = known;
    value.filter(|value| (least..=most).contains(value)).ok_or_else(|| {
        Error::of(name, format_args!("give a {kind} from {least} to {most}, not \"{text}\""))
    })
}
