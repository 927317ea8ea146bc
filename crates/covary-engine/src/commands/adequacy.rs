//! `adequacy`: scores how thoroughly the relations exercise the code.

use covary_language::{Error, Section};

use super::preconditions::{has_relations, no_relations, targets_in_play};
use crate::adequacy::{Assessment, assess, build_suite};
use crate::project::Project;
use crate::relations;
use crate::session::Session;
use crate::study::study;
use crate::trials::Checker;

pub fn adequacy(project: &Project) -> Result<(), Error> {
    let saved = relations::open(project);
    targets_in_play(project)?;
    check_criteria(project)?;
    // In source, the relations of other targets may reach the selected ones.
    let may_be_reached = project.has_source() && !saved.relations.is_empty();
    if !may_be_reached && !has_relations(project, &saved, "score")? {
        return Ok(());
    }
    let session = Session::start(project)?;
    let checker = Checker::new(&session);
    let assessment = assess(&checker, &saved)?;
    let coverages = assessment.coverages();
    let Assessment { evidence, relations, warnings, .. } = &assessment;
    let events = project.events;
    events.problems(warnings.iter().cloned());
    events.result(Section::Relations(relations.clone()));
    events.result(Section::Adequacy(assessment.entries(&coverages)));
    events.result(Section::Suite(build_suite(project, evidence, &coverages)));
    if evidence.iter().all(|own| own.laws.is_empty()) {
        return Err(no_relations("no saved relation bears on the targets asked for".into()));
    }
    if project.options.adequacy.study
        && project.has_source()
        && evidence.iter().any(|own| !own.sources.is_empty())
    {
        events.result(Section::Study(study(&session, &saved, evidence, &coverages)?));
    }
    Ok(())
}

fn check_criteria(project: &Project) -> Result<(), Error> {
    let options = &project.options.adequacy;
    let needs_source = options.study || options.criterion.iter().any(|criterion| criterion.needs_source());
    if !needs_source || project.has_source() || !project.standing.is_alone {
        return Ok(());
    }
    let what = if options.study { "mutants to study" } else { "statements or branches" };
    let help = "its criteria are i-choice, i-choice-pair and io-ctf".to_owned();
    Err(Error::usage(format!("a {} has no {what}", project.standing.noun), Some(help)))
}
