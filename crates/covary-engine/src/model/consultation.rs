//! One command's dealings with its models, from the options to the saved laws.

use std::collections::BTreeSet;

use covary_core::catalog::TargetId;
use covary_core::document::model::ModelReport;
use covary_core::document::{CandidateEntry, Document, Finding, Origin, Problem, VERSION};
use covary_core::names::count;
use covary_core::profiling::MAX_RELATIONS_WITH_MODEL;
use covary_language::{Error, Event, Exit, Section, retries_warning};
use covary_model::{Exchange, Known, Pipeline, Plan, Repository, Stop};

use super::examiner::GateExaminer;
use super::replies::Replies;
use super::{batches, keys};
use crate::project::Project;
use crate::relations::{Addition, Saved, relation_text};

pub struct Consultation<'a> {
    project: &'a Project<'a>,
    pipeline: Pipeline<'a>,
    targets: Vec<TargetId>,
    report: Option<ModelReport>,
}

/// Where the candidates and the debate behind a relation are kept, so that they outlast later commands.
pub fn lineage_name(relation: &str) -> String {
    format!("lineage/{relation}.json")
}

fn error(stop: Stop) -> Error {
    if stop.is_usage {
        Error::usage(stop.message, stop.help)
    } else {
        Error::inconclusive(stop.message, stop.help.as_deref())
    }
}

/// Gives `work` a consultation about these targets if the options ask for one, and the first request has not failed.
pub fn with_consultation<T>(
    project: &Project,
    ids: &[TargetId],
    work: impl FnOnce(Option<&mut Consultation>) -> Result<T, Error>,
) -> Result<T, Error> {
    let options = &project.options.model;
    let catalog = project.catalog();
    if options.model.is_none() {
        return work(None);
    }
    if !project.has_source() {
        project.events.warn("a model is not asked about black boxes, since there is no source to show it");
        return work(None);
    }
    if options.model_url.is_none() && options.batch_out.is_none() && options.batch_in.is_empty() {
        let help = "give --model-url, or --batch-out FILE to write the requests instead";
        return Err(Error::usage("--model needs a server, and there is no default one", Some(help.into())));
    }
    let replies = Replies::new(project.store, project.events);
    let servers = keys::servers(options).map_err(error)?;
    let servers = if options.batch_out.is_some() { None } else { servers };
    let mut exchange =
        Exchange::new(&replies, servers, options.model_jobs as usize, options.max_requests as usize);
    batches::load(project, &mut exchange)?;

    let is_excluded = |path: &str, file: &str| project.excludes(path, file);
    let read = |file: &str| project.program.read(file).unwrap_or_default();
    let repository = Repository::new(catalog, project.program.about(), read, &is_excluded);
    let [generator, judge] = options.names().map(str::to_owned);
    let contexts = Origin::CONTEXTS.into_iter().filter(|context| {
        options.context.contains(context) || (options.context.is_empty() && *context == Origin::A3)
    });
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
    if let Some(first) = targets.first() {
        pipeline.greet(*first);
    }
    match pipeline.exchange.stop() {
        Some(stop) => Err(error(stop)),
        None => work(Some(&mut Consultation { project, pipeline, targets, report: None })),
    }
}

impl Consultation<'_> {
    /// Gives the model's candidates and the laws to save. `inferred` are the candidates so far, and get the judge's opinions.
    pub fn run(
        &mut self,
        examiner: &mut GateExaminer,
        saved: &Saved,
        inferred: &mut [Finding],
    ) -> (Vec<Finding>, Vec<Addition>) {
        let project = self.project;
        let known = Known {
            saved: saved.relations.iter().map(|relation| &relation.law).collect(),
            retired: &saved.retired,
            inferred,
        };
        let mut conclusion = self.pipeline.run(&self.targets, examiner, &known);
        for finding in
            inferred.iter_mut().chain(&mut conclusion.findings).filter(|own| own.suspicion.is_some())
        {
            if let Some(opinion) = conclusion.opinions.remove(&finding.entry.claim.id) {
                finding.note(opinion);
            }
        }
        examiner.finish();
        let additions = conclusion.admitted.iter().map(|(law, note)| Addition {
            target: law.owner,
            module: law.module.clone(),
            most: MAX_RELATIONS_WITH_MODEL,
            relations: vec![(law.id(), format!("\n# {note}{}", relation_text(law, project.catalog())))],
            examples: vec![],
            needs: examiner.needs(law),
        });

        let additions = additions.collect();
        self.account(conclusion.report.usage.pending);
        project.events.result(Section::Model(conclusion.report.clone().into()));
        self.report = Some(conclusion.report);
        (conclusion.findings, additions)
    }

    /// Tells how the asking ended, and writes the batch of requests if one was asked for.
    fn account(&self, pending: usize) {
        let events = self.project.events;
        let options = &self.project.options.model;
        let exchange = &self.pipeline.exchange;
        if let Some(stop) = exchange.stop() {
            events.send(Event::Failed(&error(stop)));
        } else if let Some(path) = &options.batch_out {
            events.problems(batches::write(self.project, exchange, path).err().map(|problem| *problem));
        } else if pending > 0 {
            let help = if options.model_url.is_none() {
                "--batch-out FILE writes the next round".into()
            } else if exchange.usage().requests >= options.max_requests as usize {
                format!(
                    "--max-requests stopped at {}; the same command goes on from there",
                    options.max_requests
                )
            } else {
                "the same command asks for them again".into()
            };
            events
                .problems([Problem::warning("", format!("{} still pending", count(pending, "request")))
                    .help(Some(help))]);
        }
        events.problems(retries_warning("the model", &exchange.retried()));
        if exchange.has_failed() {
            events.send(Event::Verdict(Exit::Inconclusive));
        }
        if exchange.unused() > 0 {
            let unused = count(exchange.unused(), "result");
            events.warn(format!("{unused} in the batch answered no request of this command; have the code or the flags changed?"));
        }
    }

    pub fn keep_lineage(&mut self, candidates: &[CandidateEntry]) {
        let document = Document {
            version: VERSION,
            candidates: Some(candidates.to_vec()),
            model: self.report.take(),
            ..Document::default()
        };
        for relation in candidates.iter().filter_map(CandidateEntry::relation).collect::<BTreeSet<_>>() {
            // Without it, `explain` merely has less to show.
            let _ = self.project.store.save(&lineage_name(relation), &document.lineage(relation));
        }
    }
}
