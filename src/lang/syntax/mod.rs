//! Turns source into a syntax tree, or into one diagnostic for its first mistake.

mod blocks;
mod explain;
mod expressions;
mod grammar;
mod precedence;
mod strings;
mod survey;

use pest::Parser;

use super::ast::{Expression, ProgramSyntax};
use super::diagnostic::Diagnostic;
use grammar::{LoopGrammar, ParseChildren, Rule};

pub fn parse_program(source: &str) -> Result<ProgramSyntax, Diagnostic> {
    let blocks = parse(Rule::program, source)?.map(blocks::block);
    Ok(ProgramSyntax {
        blocks: blocks.collect::<Result<_, _>>()?,
    })
}

pub fn parse_expression(source: &str) -> Result<Expression, Diagnostic> {
    let mut children = parse(Rule::standalone, source)?;
    expressions::expression(children.required(), 0)
}

fn parse(rule: Rule, source: &str) -> Result<ParseChildren<'_>, Diagnostic> {
    survey::survey(source)?;
    match LoopGrammar::parse(rule, source) {
        Ok(mut roots) => {
            let root = roots.next().expect("a rule that matches gives a node");
            Ok(ParseChildren::of(root))
        }
        Err(error) => Err(explain::syntax_error(source, &error)),
    }
}
