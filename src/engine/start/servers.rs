//! Starts the MCP servers of a run, and says what the person should know about them.

use std::path::Path;

use crate::domain::{ModelKind, ModelSpec, Result, Spec, text, units};
use crate::engine::Setup;
use crate::host::Dirs;
use crate::state::RunState;
use crate::tools::{Allowance, Servers};

const TOOLS_NAMED: usize = 3;

/// Lists their tools into the spec.
pub async fn start_anew(spec: &mut Spec, setup: &Setup) -> Result<Servers> {
    let mut other_files = spec.mcp_files.clone();
    other_files.retain(|file| !is_the_project_s(file, setup));
    if !has_a_model_to_call_them(spec) {
        let mut none = Servers::default();
        if !other_files.is_empty() {
            let remark = "--mcp is not used: an agent brings its own tools";
            none.remarks.push(remark.to_owned());
        }
        return Ok(none);
    }
    let allowance = Allowance::of(spec)?;
    let mut remarks = Vec::from_iter(untrusted_remark(spec, setup));

    let mut started = start_those_of(spec, &setup.dirs).await;
    if let Err(error) = &started
        && let Some(file) = &setup.project_servers
        && file.is_optional
        && spec.mcp_files != other_files
    {
        let (path, cause) = (file.path.display(), error.message());
        remarks.push(format!("{path} is left out: {cause}"));
        spec.mcp_files = other_files;
        started = start_those_of(spec, &setup.dirs).await;
    }
    let mut servers = started?;

    remarks.extend(remarks_on_tools(spec, &allowance, setup));
    servers.remarks.extend(remarks);
    Ok(servers)
}

async fn start_those_of(spec: &mut Spec, dirs: &Dirs) -> Result<Servers> {
    let servers = Servers::in_files_of(spec, dirs)?;
    spec.mcp_servers = servers.start().await?;
    Ok(servers)
}

/// For a run that is resumed or forked. It keeps the tools that it began with.
pub async fn start_again(spec: &Spec, so_far: &RunState, dirs: &Dirs) -> Result<Servers> {
    let servers = Servers::as_they_were(spec, dirs)?;
    servers.start().await?;
    servers.note_a_new_start(|name| so_far.servers.has_called(name));
    Ok(servers)
}

fn has_a_model_to_call_them(spec: &Spec) -> bool {
    let of_a_cycle = spec.cycles.iter().flat_map(|it| &it.models);
    let mut models = [&spec.model]
        .into_iter()
        .chain(&spec.next_models)
        .chain(of_a_cycle);
    models.any(|name| {
        let kind = ModelSpec::from(name.as_str()).kind();
        !matches!(kind, ModelKind::AgentCli | ModelKind::Outside)
    })
}

fn is_the_project_s(file: &Path, setup: &Setup) -> bool {
    let Some(of_the_project) = &setup.project_servers else {
        return false;
    };
    file.canonicalize().ok() == of_the_project.path.canonicalize().ok()
}

fn untrusted_remark(spec: &Spec, setup: &Setup) -> Option<String> {
    let file = setup.project_servers.as_ref()?.path.display();
    let is_used = spec.mcp_files.iter().any(|it| is_the_project_s(it, setup));
    (!is_used).then(|| {
        format!(
            "{file} is ignored, because it can run commands and is not trusted as it is now; \
             read it, and accept it with `spinloop-tui trust`"
        )
    })
}

fn remarks_on_tools(spec: &Spec, allowance: &Allowance, setup: &Setup) -> Vec<String> {
    if spec.mcp_servers.is_empty() {
        return Vec::new();
    }
    let counts = spec.mcp_servers.iter().map(|server| {
        let tools = units::plural(server.tools.len(), "tool");
        format!("{} has {tools}", server.name)
    });
    let mut remarks = vec![format!("MCP: {}", Vec::from_iter(counts).join(", "))];

    for glob in allowance.idle_globs(spec) {
        remarks.push(format!(
            "--allow-tool {glob} matches no tool; their names are mcp__SERVER__TOOL"
        ));
    }
    let unallowed = spec.mcp_tools().filter(|(_, tool)| !allowance.covers(tool));
    let mut names = Vec::from_iter(unallowed.map(|(_, tool)| &tool.definition.name));
    if let Some(program) = &spec.program {
        names.retain(|name| {
            program
                .tools
                .iter()
                .any(|it| it.name == name.replace('-', "_"))
        });
    }
    if !names.is_empty() && !spec.autonomous && !setup.attendance.is_attended() {
        remarks.push(format!(
            "nobody is here to approve a call, so the model is not offered {}; \
             --allow-tool GLOB allows them",
            text::some_of(names, TOOLS_NAMED)
        ));
    }
    remarks
}
