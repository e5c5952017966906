//! Whatever makes a verdict mean more or less than its exit status, in sentences.

use super::card::remedy;
use super::failures::FailureReport;
use super::verifier::VerifierView;

pub struct Caveat {
    pub weight: Weight,
    pub words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Warning,
    Advice,
    ByPerson,
    Aside,
}

impl Weight {
    fn says(self, words: impl ToString) -> Caveat {
        Caveat {
            weight: self,
            words: words.to_string(),
        }
    }
}

impl VerifierView<'_> {
    pub fn caveats(&self) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        if let Some(missing) = self.missing_gate {
            caveats.push(Weight::Warning.says(missing));
        }
        if self.is_undone {
            caveats.push(Weight::Warning.says("↺ this work is no longer in the files"));
        }
        if let Some(step) = self.restored {
            caveats.push(Weight::Aside.says(format!("↺ the files are back at step {step}")));
        }
        if self.is_from_the_start {
            caveats.push(Weight::Aside.says("as at the start; it runs again after the agent"));
        }
        if let Some(report) = &self.failures {
            caveats.extend(about_the_tests(report));
        }
        caveats
    }
}

fn about_the_tests(report: &FailureReport) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    if let Some(objection) = report.objection {
        caveats.push(Weight::Warning.says(objection));
    } else if report.overturns {
        caveats.push(Weight::Warning.says("this is with the original tests"));
    }
    if let Some(doubt) = report.doubt {
        caveats.push(Weight::Warning.says(format!("doubted: {doubt}")));
        caveats.push(Weight::Advice.says(remedy(doubt)));
    }
    for doubt in &report.accepted {
        caveats.push(Weight::ByPerson.says(format!("you accepted: {doubt}")));
    }
    for gap in &report.gaps {
        caveats.push(Weight::Aside.says(gap));
    }
    caveats
}
