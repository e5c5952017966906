"""Lets `harbor run -a spinloop_harbor:Spinloop` drive spinloop-tui. See docs/harbor.md.

The instruction travels in a file and the key in the environment. Every other value from outside
is quoted before it becomes part of a command.
"""

import asyncio
import shlex
import shutil
import uuid
from pathlib import Path, PurePosixPath
from typing import Literal

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Trajectory
from pydantic import Field

BINARY = "/installed-agent/spinloop-tui"
HAS_CERTIFICATES = "test -e /etc/ssl/certs/ca-certificates.crt || test -e /etc/pki/tls/cert.pem"

# Harbor names providers as LiteLLM does. These are the names that differ from ours.
PROVIDER_NAMES = {
    "hosted_vllm": "vllm",
    "litellm_proxy": "litellm",
    "lm_studio": "lmstudio",
    "ollama_chat": "ollama",
}
PROVIDER_VARIABLES = {
    "anthropic": ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"],
    "gemini": ["GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"],
    "litellm": ["LITELLM_PROXY_API_KEY", "LITELLM_PROXY_API_BASE"],
    "llamacpp": ["LLAMA_CPP_API_BASE"],
    "lmstudio": ["LM_STUDIO_API_BASE"],
    "ollama": ["OLLAMA_HOST"],
    "openai": ["OPENAI_API_KEY", "OPENAI_BASE_URL"],
    "openrouter": ["OPENROUTER_API_KEY", "OPENROUTER_API_BASE"],
    "vllm": ["VLLM_API_BASE"],
}


class SpinloopOptions(InstalledAgentOptions):
    """What `--ak NAME=VALUE` can set."""

    binary: str = Field(default="spinloop-tui", description="A path, or a name on the host's PATH.")
    verify: str | list[str] = Field(default=[], description="The gate: a command, or several.")
    budget: float | None = Field(default=None, description="Dollars for each run.")
    max_steps: int | None = Field(default=None, description="Steps for each run.")
    # The container is the boundary, and many tasks need the network or files outside the workdir.
    sandbox: Literal["off", "tools", "all"] = Field(default="off", description="What is confined.")
    flags: str = Field(default="", description="Further flags of `run`, split as a shell would.")


class Spinloop(BaseInstalledAgent):
    """Runs one loop in the task's environment, and leaves its records in the agent's logs."""

    capabilities = AgentCapabilities(atif=True)
    options_model = SpinloopOptions
    options: SpinloopOptions

    @staticmethod
    def name() -> str:
        return "spinloop-tui"

    def get_version_command(self) -> str:
        return f"{BINARY} --version"

    def parse_version(self, stdout: str) -> str:
        return stdout.strip().removeprefix("spinloop-tui ")

    async def install(self, environment: BaseEnvironment) -> None:
        binary = shutil.which(Path(self.options.binary).expanduser())
        if binary is None:
            raise RuntimeError(
                f"there is no program {self.options.binary}; name ours with --ak binary=PATH"
            )
        await self.ensure_system_dependencies(environment, ("git",))
        # Harbor would install certificates even where they are, which takes a network.
        if (await environment.exec(HAS_CERTIFICATES)).return_code != 0:
            await self.ensure_system_dependencies(environment, ("ca_certificates",))
        await environment.upload_file(Path(binary).resolve(), BINARY)
        # A binary that the image cannot load may exit with 1, which would later read as "not done".
        await self.exec_as_root(environment, f"chmod 755 {BINARY} && {BINARY} --version")

    async def run(
        self, instruction: str, environment: BaseEnvironment, context: AgentContext
    ) -> None:
        if not self.model_name:
            raise ValueError("name a model with -m PROVIDER/MODEL")
        model = model_spec(self.model_name)

        # Each step of a task gets a data folder of its own, which therefore holds just one run.
        home = PurePosixPath(f"/tmp/spinloop-{uuid.uuid4().hex}")
        await self.exec_as_agent(environment, f"mkdir -m 700 {home}")
        await self._upload_config_text(
            environment,
            content=self.render_instruction(instruction),
            remote_path=f"{home}/goal.md",
            filename="goal.md",
        )
        try:
            await self.exec_as_agent(
                environment, self._run_command(model, home), env=self._provider_variables(model)
            )
        except asyncio.CancelledError:
            # Harbor's timeout only stops waiting. The loop would go on spending and editing.
            await self._try_to(environment, "stop the loop", stop_command(home))
            raise
        finally:
            await self._try_to(environment, "export the run", self._export_command(home))

    def populate_context_post_run(self, context: AgentContext) -> None:
        try:
            trajectory = (self.logs_dir / "trajectory.json").read_bytes()
            totals = Trajectory.model_validate_json(trajectory).final_metrics
        except (OSError, ValueError) as error:
            self.logger.warning("Tokens and cost are unknown: %s", error)
            return
        if totals is not None:
            context.n_input_tokens = totals.total_prompt_tokens
            context.n_cache_tokens = totals.total_cached_tokens
            context.n_output_tokens = totals.total_completion_tokens
            context.cost_usd = totals.total_cost_usd

    def _arguments(self, model: str, home: PurePosixPath) -> list[str]:
        options = self.options
        arguments = [
            "--json",
            "--autonomous",
            f"--goal-file={home}/goal.md",
            f"--model={model}",
            f"--sandbox={options.sandbox}",
        ]
        stages = [options.verify] if isinstance(options.verify, str) else options.verify
        arguments += [f"--verify={stage}" for stage in stages]
        if options.budget is not None:
            arguments.append(f"--budget={options.budget}")
        if options.max_steps is not None:
            arguments.append(f"--max-steps={options.max_steps}")
        return arguments + shlex.split(options.flags)

    def _run_command(self, model: str, home: PurePosixPath) -> str:
        arguments = shlex.join(self._arguments(model, home))
        result = self._log_path("result.json")
        log = self._log_path("spinloop.log")
        # 1 is "not done" and 3 is "needs a human". Both are outcomes for the verifier to score,
        # provided that there is a result: the shell also gives 1, when it cannot write the logs.
        return f"""
            SPINLOOP_HOME={home} {BINARY} run {arguments} </dev/null >{result} 2>{log} &
            echo $! >{home}/pid
            wait $!
            status=$?
            rm {home}/pid
            case $status in 0 | 1 | 3) test -s {result} && exit 0 ;; esac
            tail -n 20 {log} >&2
            exit $status
        """

    def _export_command(self, home: PurePosixPath) -> str:
        # The journal is there however the run ended. After bad input there is none.
        return f"""
            set -e
            export SPINLOOP_HOME={home}
            for journal in {home}/runs/*/events.jsonl; do
                test -f "$journal" || continue
                {BINARY} export "$journal" --format atif >{self._log_path("trajectory.json")}
                {BINARY} export "$journal" >{self._log_path("trace.json")}
            done
        """

    def _log_path(self, name: str) -> str:
        return shlex.quote(str(self.environment_logs_dir / name))

    def _provider_variables(self, model: str) -> dict[str, str]:
        """The key and address of this model's provider, and of no other."""
        provider = model.partition(":")[0]
        names = PROVIDER_VARIABLES.get(provider, [])
        return {name: value for name in names if (value := self._get_env(name))}

    async def _try_to(self, environment: BaseEnvironment, purpose: str, command: str) -> None:
        """Runs a command whose failure must not hide the way in which the run itself ended."""
        try:
            await self.exec_as_agent(environment, command, timeout_sec=30)
        except Exception:
            self.logger.exception("Could not %s", purpose)


def model_spec(name: str) -> str:
    """Turns Harbor's PROVIDER/MODEL into our PROVIDER:MODEL. A spec of ours stays as it is."""
    provider, slash, model = name.partition("/")
    if not slash or ":" in provider:
        return name
    return f"{PROVIDER_NAMES.get(provider, provider)}:{model}"


def stop_command(home: PurePosixPath) -> str:
    """Cancels the loop, which gets ten seconds to settle its cost and record its end."""
    return f"""
        pid=$(cat {home}/pid) && kill -TERM "$pid" || exit 0
        for _ in 1 2 3 4 5 6 7 8 9 10; do
            sleep 1
            test -f {home}/pid && kill -0 "$pid" || exit 0
        done
        kill -KILL "$pid"
    """
