"""The same tool-calling loop in each peer: `python peer_loops.py PEER`, in its own environment.

The model is at $OPENAI_BASE_URL. Step limits are lifted and console output is off. Retries,
timeouts and the handling of errors are each peer's defaults. A loop imports its peer itself,
because no environment holds more than one.
"""

import os
import sys
from pathlib import Path

MODEL = "gpt-4o"
TASK = "Read the payload until told to stop."
NO_STEP_LIMIT = 100_000
PAYLOAD = Path("payload.txt").read_text()


# The peers make the tool's schema from this signature and docstring.
def read(command: str) -> str:
    """Return the payload.

    Args:
        command: Ignored.
    """
    return PAYLOAD


def langchain() -> None:
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    model = ChatOpenAI(model=MODEL, streaming=False, use_responses_api=False)
    agent = create_agent(model, [read])
    agent.invoke({"messages": [("user", TASK)]}, {"recursion_limit": NO_STEP_LIMIT})


def openai_agents() -> None:
    import agents

    agents.set_tracing_disabled(True)
    agents.set_default_openai_api("chat_completions")
    agent = agents.Agent(name="reader", model=MODEL, tools=[agents.function_tool(read)])
    agents.Runner.run_sync(agent, TASK, max_turns=NO_STEP_LIMIT)


def pydantic_ai() -> None:
    from pydantic_ai import Agent, UsageLimits

    agent = Agent(f"openai-chat:{MODEL}", tools=[read])
    agent.run_sync(TASK, usage_limits=UsageLimits(request_limit=NO_STEP_LIMIT))


def smolagents() -> None:
    from smolagents import OpenAIModel, ToolCallingAgent, tool

    model = OpenAIModel(MODEL)
    agent = ToolCallingAgent([tool(read)], model, max_steps=NO_STEP_LIMIT, verbosity_level=-1)
    agent.run(TASK)


def mini() -> None:
    """mini-swe-agent with the settings that it ships. Its only tool is a shell.

    It saves its trajectory if $MINI_TRAJECTORY names a file.
    """
    import yaml
    from minisweagent import package_dir
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.environments.local import LocalEnvironment
    from minisweagent.models.litellm_model import LitellmModel

    config = yaml.safe_load((package_dir / "config" / "mini.yaml").read_text())
    model = LitellmModel(model_name=f"openai/{MODEL}", **config["model"])
    settings = config["agent"] | {"cost_limit": 0, "output_path": os.environ.get("MINI_TRAJECTORY")}
    agent = DefaultAgent(model, LocalEnvironment(**config["environment"]), **settings)
    agent.run(TASK)


if __name__ == "__main__":
    loops = (langchain, openai_agents, pydantic_ai, smolagents, mini)
    by_name = {loop.__name__: loop for loop in loops}
    by_name[sys.argv[1]]()
