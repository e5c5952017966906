"""Runs the real `harbor run` with our adapter and binary. `.ci/run harbor` sets it up.

Harbor takes seconds to start, so one job holds every trial, and the tests read what it left.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harbor.utils.trajectory_validator import validate_trajectory
from model_server import KEY, ModelServer

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
GATE = """test "$(cat hello.txt)" = 'hello' && test -z "$ANTHROPIC_BASE_URL" """.strip()
MODELS = ["openai/solver", "openai/idler", "openai/sleeper", "nobody/nothing"]
# Every trial has this long, and the sleeper takes all of it.
TIMEOUT_SECONDS = 10
NOWHERE = "http://127.0.0.1:0"

trials: dict[str, "Trial"] = {}


class Trial:
    def __init__(self, folder: Path) -> None:
        self.logs = folder / "agent"
        self.result = json.loads((folder / "result.json").read_bytes())

    @property
    def reward(self) -> Any:
        return self.result["verifier_result"]["rewards"]["reward"]

    @property
    def exception(self) -> Any:
        return self.result["exception_info"]

    def log(self, name: str) -> Any:
        return json.loads((self.logs / name).read_bytes())


def setUpModule() -> None:
    scratch = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    server = unittest.enterModuleContext(ThreadingHTTPServer(("127.0.0.1", 0), ModelServer))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    unittest.addModuleCleanup(server.shutdown)

    run_harbor(scratch, server.server_port)
    for result in scratch.glob("jobs/*/*/result.json"):
        trial = Trial(result.parent)
        trials[trial.result["config"]["agent"]["model_name"]] = trial


def run_harbor(scratch: Path, port: int) -> None:
    command = [
        *(str(Path(sys.executable).with_name("harbor")), "run"),
        *("--path", str(HERE / "task")),
        *("--env", "bubblewrap:Bubblewrap"),
        *("--agent", "spinloop_harbor:Spinloop"),
        *(f"--model={model}" for model in MODELS),
        *("--ak", f"verify={GATE}"),
        *("--ak", "budget=0.50"),
        *("--ak", "max_steps=2"),
        *("--ak", "flags=--price '2,10'"),
        *("--agent-timeout-multiplier", str(TIMEOUT_SECONDS / 60)),
        *("--jobs-dir", "jobs"),
    ]
    harbor = subprocess.run(
        command,
        cwd=scratch,
        env=isolated_environment(scratch, port),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    if harbor.returncode != 0:
        raise AssertionError(f"harbor failed:\n{harbor.stdout}{harbor.stderr}")


def isolated_environment(scratch: Path, port: int) -> dict[str, str]:
    for folder in ["bin", "home", "tmp"]:
        (scratch / folder).mkdir()
    (scratch / "bin/spinloop-tui").symlink_to(Path(os.environ["SPINLOOP_TEST_BINARY"]).resolve())
    (scratch / "bin/bwrap").symlink_to(os.environ["SPINLOOP_TEST_BWRAP"])
    return {
        "HOME": str(scratch / "home"),
        "PATH": str(scratch / "bin"),
        "TMPDIR": str(scratch / "tmp"),
        "PYTHONPATH": f"{PROJECT / 'assets/harbor'}:{HERE}",
        "HARBOR_TELEMETRY": "0",
        # Without this, LiteLLM downloads its prices when Harbor imports it.
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "OPENAI_API_KEY": KEY,
        "OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1",
        # The gate is red if this reaches it, because it is another provider's.
        "ANTHROPIC_BASE_URL": NOWHERE,
        "LLAMA_CPP_API_BASE": NOWHERE,
        "LM_STUDIO_API_BASE": NOWHERE,
        "OLLAMA_HOST": NOWHERE,
        "VLLM_API_BASE": NOWHERE,
    }


class AdapterTest(unittest.TestCase):
    def test_a_run_that_is_done_earns_the_reward(self) -> None:
        trial = trials["openai/solver"]

        self.assertIsNone(trial.exception)
        self.assertEqual(trial.reward, 1)
        self.assertEqual(trial.log("result.json")["reason"], "goal_met")
        self.assertEqual(trial.log("result.json")["evidence"], "command")
        self.assert_accounted_for(trial)

    def test_a_run_that_is_not_done_earns_nothing_and_is_no_exception(self) -> None:
        trial = trials["openai/idler"]

        self.assertIsNone(trial.exception)
        self.assertEqual(trial.reward, 0)
        self.assertEqual(trial.log("result.json")["reason"], "max_steps")
        self.assert_accounted_for(trial)

    def test_a_timeout_stops_the_loop_and_keeps_its_cost(self) -> None:
        trial = trials["openai/sleeper"]

        self.assertEqual(trial.exception["exception_type"], "AgentTimeoutError")
        self.assertEqual(trial.log("result.json")["reason"], "cancelled")
        self.assert_accounted_for(trial)

    def test_bad_input_fails_with_our_message(self) -> None:
        trial = trials["nobody/nothing"]
        message = (trial.logs / "spinloop.log").read_text()

        self.assertEqual(trial.exception["exception_type"], "NonZeroAgentExitCodeError")
        self.assertIn("nobody", message)
        self.assertIn(message, trial.exception["exception_message"])
        self.assertIsNone(trial.result["agent_result"]["cost_usd"])

    def test_the_instruction_arrives_unchanged(self) -> None:
        steps = trials["openai/solver"].log("trajectory.json")["steps"]
        goal = next(step["message"] for step in steps if step["source"] == "user")

        self.assertIn((HERE / "task/instruction.md").read_text().strip(), goal)

    def test_no_log_holds_the_key(self) -> None:
        for trial in trials.values():
            for path in trial.logs.parent.rglob("*"):
                if path.is_file():
                    self.assertNotIn(KEY, path.read_text(), path)

    def assert_accounted_for(self, trial: Trial) -> None:
        """Harbor has our own figures, none of which is zero, and a valid trajectory."""
        ours = trial.log("result.json")
        figures = {
            "n_input_tokens": ours["usage"]["input_tokens"],
            "n_cache_tokens": ours["usage"]["cached_tokens"],
            "n_output_tokens": ours["usage"]["output_tokens"],
            "cost_usd": ours["cost"],
        }
        for name, figure in figures.items():
            self.assertGreater(figure, 0, name)
            self.assertEqual(trial.result["agent_result"][name], figure, name)
        self.assertEqual(trial.log("trace.json")["result"]["run"], ours["run"])
        self.assertTrue(validate_trajectory(trial.logs / "trajectory.json"))
