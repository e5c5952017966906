"""Runs in mini-swe-agent's environment: `python mini_agent.py SHIPPED_CONFIG SETTINGS TASK`."""

import json
import sys

import yaml
from minisweagent.agents.default import DefaultAgent
from minisweagent.config import builtin_config_dir
from minisweagent.environments.extra.bubblewrap import BubblewrapEnvironment
from minisweagent.models import get_model
from minisweagent.utils.serialize import recursive_merge


def main() -> None:
    shipped, settings, task = sys.argv[1:]
    defaults = yaml.safe_load((builtin_config_dir / shipped).read_text())
    config = recursive_merge(defaults, json.loads(settings))
    environment = BubblewrapEnvironment(**config["environment"])
    agent = DefaultAgent(get_model(config=config["model"]), environment, **config["agent"])
    print(agent.run(task))


if __name__ == "__main__":
    main()
