//! Adding up the counts of separate simulations.

use std::collections::BTreeMap;

use serde_json::Value;

use super::simulation::check_weight;
use super::tally::{Count, MOST_TRIALS, Runs};
use crate::report::Design;
use crate::{Error, Report, estimate};

/// The sum of simulations of one set, each given as the line that [`Report::to_json`] made.
#[derive(Clone, Default)]
pub struct Sum {
    report: Option<Report>,
    /// By weight.
    counts: BTreeMap<usize, Count>,
}

impl Sum {
    /// Adds one simulation, or an earlier sum.
    ///
    /// # Errors
    ///
    /// If the line is no simulation, is of other parameters than the first, or repeats a trial.
    /// The sum is then as it was.
    pub fn add(&mut self, line: &str) -> Result<(), Error> {
        let unreadable = || {
            Error::new("this is no simulation; give the whole lines of JSON that simulations wrote")
        };
        let object: Value = serde_json::from_str(line).map_err(|_| unreadable())?;
        let counts = object["simulation"]["counts"].as_array().filter(|counts| !counts.is_empty());
        let counts: Option<Vec<_>> = counts.and_then(|counts| counts.iter().map(read).collect());
        let (counts, alg) = counts.zip(object["alg"].as_str()).ok_or_else(unreadable)?;
        let report = self.report.clone().map_or_else(|| estimate(alg), Ok)?;
        let Design::Leda(shape) = &report.design else { return Err(unreadable()) };
        if report.parameters != object["parameters"] {
            let first = report.alg();
            return Err(Error::new(format_args!(
                "its parameters are not those of {first}; add up one set at a time"
            )));
        }
        let mut changed = BTreeMap::new();
        for count in counts {
            check_weight(shape, count.weight)?;
            let before = || self.counts.get(&count.weight).cloned().unwrap_or_default();
            merge(changed.entry(count.weight).or_insert_with(before), &count)?;
        }
        self.counts.append(&mut changed);
        self.report = Some(report);
        Ok(())
    }

    /// The set's report with all the counts, or `None` if nothing was added.
    pub fn report(&self) -> Option<Report> {
        Some(self.report.as_ref()?.with_counts(self.counts.values().cloned().collect()))
    }
}

/// A count whose numbers agree with each other.
fn read(object: &Value) -> Option<Count> {
    let run = |run: &Value| {
        let [seed, first] = ["seed", "first"].map(|name| run[name].as_str()?.parse::<u64>().ok());
        let trials = run["trials"].as_u64().filter(|trials| (1..=MOST_TRIALS).contains(trials))?;
        first?.checked_add(trials).and(Some(((seed?, first?), trials)))
    };
    let count = Count {
        weight: object["weight"].as_u64()?.try_into().ok()?,
        runs: object["runs"].as_array()?.iter().map(run).collect::<Option<Runs>>()?,
        failures: object["failures"].as_u64()?,
        over_tbar: object.get("over_tbar").map_or(Some(0), Value::as_u64)?,
    };
    let trials = object["trials"].as_u64().filter(|&trials| trials == count.trials())?;
    (trials >= count.failures.max(count.over_tbar).max(1)).then_some(count)
}

/// Runs that touch become one, so a run in pieces adds up to just what it gives whole.
fn merge(sum: &mut Count, count: &Count) -> Result<(), Error> {
    let weight = count.weight;
    for (&(seed, first), &trials) in &count.runs {
        let (mut start, mut end) = (first, first + trials);
        let near = sum.runs.range((seed, 0)..=(seed, end)).rev().take(2);
        let near: Vec<_> = near.map(|(&(_, from), &length)| (from, from + length)).collect();
        for (from, to) in near.into_iter().filter(|&(_, to)| to >= first) {
            if to > first && from < first + trials {
                return Err(Error::new(format_args!(
                    "trial {} of seed {seed} at weight {weight} is counted twice; leave one run out, \
                     and give each run a seed of its own",
                    from.max(first)
                )));
            }
            sum.runs.remove(&(seed, from));
            (start, end) = (start.min(from), end.max(to));
        }
        sum.runs.insert((seed, start), end - start);
    }
    if sum.trials() > MOST_TRIALS {
        return Err(Error::new(format_args!(
            "weight {weight} has over {MOST_TRIALS} trials, which is the limit"
        )));
    }
    sum.weight = weight;
    sum.failures += count.failures;
    sum.over_tbar += count.over_tbar;
    Ok(())
}
