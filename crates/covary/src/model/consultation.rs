//! One command's dealings with its models, from the options to the saved laws.

use std::collections::BTreeSet;

use covary_core::document::{CandidateEntry, Document, Origin, Problem};
use covary_core::gate::{Finding, MAX_RELATIONS_WITH_MODEL};
use covary_core::names::count;
use covary_core::target::TargetId;
use covary_model::{Exchange, Known, Pipeline, Plan, Repository, Stop};

use super::examiner::Laboratory;
use super::replies::Replies;
use super::{batches, keys};
use crate::blackbox::retries_warning;
use crate::commands::Outcome;
use crate::exit::{Exit, Failure};
use crate::progress::warn;
use crate::project::Project;
use crate::relations::{Addition, Saved, relation_text};

pub struct Consultation<'a> {
    project: &'a Project,
    pipeline: Pipeline<'a>,
    targets: Vec<TargetId>,
}

/// Where the candidates and the debate behind a relation are kept, so that they outlast later commands.
pub fn lineage_name(relation: &str) -> String {
    format!("lineage/{relation}.json")
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self {
            exit: if stop.is_usage { Exit::BadInput } else { Exit::Inconclusive },
            ..Self::usage(stop.message, stop.help)
        }
    }
}

/// Gives `work` a consultation about these targets if the options ask for one, and the first request has not failed.
pub fn with_consultation<T>(
    project: &Project,
    ids: &[TargetId],
    work: impl FnOnce(Option<&mut Consultation>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let options = &project.options.model;
    let catalog = project.catalog();
    if options.model.is_none() {
        return work(None);
    }
    if options.model_url.is_none() && options.batch_out.is_none() && options.batch_in.is_empty() {
        let help = "give --model-url, or --batch-out FILE to write the requests instead";
        return Err(Failure::usage("--model needs a server, and there is no default one", Some(help.into())));
    }
    let replies = Replies::new(&project.store);
    let servers = keys::servers(options)?.filter(|_| options.batch_out.is_none());
    let mut exchange =
        Exchange::new(&replies, servers, options.model_jobs as usize, options.max_requests as usize);
    batches::load(project, &mut exchange)?;

    let is_excluded = |path: &str, file: &str| project.excludes(path, file);
    let read = |file: &str| project.code.read(file).unwrap_or_default();
    let repository = Repository::new(catalog, project.code.about(), read, &is_excluded);
    let [generator, judge] = options.names().map(str::to_owned);
    let contexts = Origin::CONTEXTS
        .into_iter()
        .filter(|context| options.context.is_empty() || options.context.contains(context));
    let plan = Plan {
        generator,
        judge,
        has_scenes: catalog.simulated,
        contexts: contexts.collect(),
        context_tokens: options.context_tokens as usize,
        reply_tokens: options.reply_tokens,
        seed: project.settings.seed,
    };
    let has_input = |id: &TargetId| {
        project.wants_relations(&catalog.targets[*id]) && !catalog.targets[*id].params.is_empty()
    };
    let targets: Vec<TargetId> = ids.iter().copied().filter(has_input).collect();
    let mut pipeline = Pipeline::new(plan, &repository, exchange);
    targets.first().inspect(|first| pipeline.greet(**first));
    match pipeline.exchange.stop() {
        Some(stop) => Err(stop.into()),
        None => work(Some(&mut Consultation { project, pipeline, targets })),
    }
}

impl Consultation<'_> {
    /// Gives the model's candidates and the laws to save. `inferred` are the candidates so far.
    pub fn run(
        &mut self,
        laboratory: &mut Laboratory,
        saved: &Saved,
        inferred: &[Finding],
        outcome: &mut Outcome,
    ) -> (Vec<Finding>, Vec<Addition>) {
        let project = self.project;
        let options = &self.project.options.model;
        let known = Known {
            saved: saved.relations.iter().map(|relation| &relation.law).collect(),
            retired: &saved.retired,
            ids: inferred.iter().map(|finding| finding.entry.claim.id.clone()).collect(),
        };
        let conclusion = self.pipeline.run(&self.targets, laboratory, &known);
        laboratory.finish();
        let additions = conclusion.admitted.iter().map(|(law, note)| Addition {
            target: law.owner,
            module: law.module.clone(),
            most: MAX_RELATIONS_WITH_MODEL,
            relations: vec![(law.id(), format!("\n# {note}{}", relation_text(law, project.catalog())))],
            examples: vec![],
            needs: laboratory.needs(law),
        });

        let exchange = &self.pipeline.exchange;
        let pending = conclusion.report.usage.pending;
        let problems = &mut outcome.document.problems;
        let waiting = |help: &str| Problem {
            fatal: false,
            ..Problem::new("", format!("{} still pending", count(pending, "request"))).help(Some(help.into()))
        };
        match (exchange.stop().map(Failure::from), &options.batch_out) {
            (Some(failure), _) => {
                outcome.exit = outcome.exit.max(failure.exit);
                outcome.errors.extend(failure.problems);
            }
            (None, Some(path)) => {
                problems.extend(batches::write(project, exchange, path).err().map(|problem| *problem))
            }
            (None, None) if pending == 0 => {}
            (None, None) if options.model_url.is_none() => {
                problems.push(waiting("--batch-out FILE writes the next round"))
            }
            (None, None) if exchange.usage().requests >= options.max_requests as usize => {
                problems.push(waiting(&format!(
                    "--max-requests stopped at {}; the same command goes on from there",
                    options.max_requests
                )))
            }
            (None, None) => problems.push(waiting("the same command asks for them again")),
        }
        problems.extend(retries_warning("the model", &exchange.retried()));
        if exchange.has_failed() {
            outcome.exit = outcome.exit.max(Exit::Inconclusive);
        }
        if exchange.unused() > 0 {
            let unused = count(exchange.unused(), "result");
            warn(format!(
                "{unused} in the batch answered no request of this command; have the code or the flags changed?"
            ));
        }
        outcome.document.model = Some(conclusion.report);
        (conclusion.findings, additions.collect())
    }

    pub fn keep_lineage(&self, document: &Document) {
        for relation in
            document.candidates.iter().flatten().filter_map(CandidateEntry::relation).collect::<BTreeSet<_>>()
        {
            // Without it, `explain` merely has less to show.
            let _ = self.project.store.save(&lineage_name(relation), &document.lineage(relation));
        }
    }
}
