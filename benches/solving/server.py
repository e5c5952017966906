"""The server that a model spec leads to, found through the same variables as the product reads."""

import json
import os
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPResponse
from urllib.parse import urlsplit

from rig import Broken

OLLAMA_PORT = 11434
OPENAI = "https://api.openai.com/v1"
# For each provider that speaks Chat Completions: the variable with its address, its default
# address, and the variable with its key.
COMPATIBLE = {
    "openai": ("OPENAI_BASE_URL", OPENAI, "OPENAI_API_KEY"),
    "openrouter": ("OPENROUTER_API_BASE", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "litellm": ("LITELLM_PROXY_API_BASE", "", "LITELLM_PROXY_API_KEY"),
}
# On a busy processor, reading a long prompt alone can take a quarter of an hour.
PATIENCE_SECONDS = 3600


@dataclass(frozen=True)
class Server:
    spec: str
    model: str
    is_ollama: bool
    address: str
    # Only the meter holds it. The loops get a dummy.
    key: str = field(default="", repr=False)

    @property
    def chat_path(self) -> str:
        return "/api/chat" if self.is_ollama else "/chat/completions"

    def send(self, path: str, body: bytes | None) -> HTTPResponse:
        """Posts a body, or else gets. An error status raises `HTTPError`."""
        request = urllib.request.Request(self.address + path, body)
        request.add_header("Content-Type", "application/json")
        if self.key:
            request.add_unredirected_header("Authorization", f"Bearer {self.key}")
        response: HTTPResponse = urllib.request.urlopen(request, timeout=PATIENCE_SECONDS)
        return response

    def calls_tools(self) -> bool:
        """Only Ollama says. Any other server is taken to."""
        if not self.is_ollama:
            return True
        try:
            with self.send("/api/show", json.dumps({"model": self.model}).encode()) as response:
                return "tools" in json.load(response).get("capabilities", [])
        except urllib.error.URLError as error:
            advice = "set OLLAMA_HOST to a server that has it"
            raise Broken(f"no {self.model} at {self.address} ({error}); {advice}") from error


def server_for(spec: str) -> Server:
    provider, _, model = spec.partition(":")
    if not model or provider not in {"ollama", *COMPATIBLE}:
        forms = ", ".join(f"{name}:NAME" for name in ("ollama", *COMPATIBLE))
        raise Broken(f"the meter cannot stand in front of {spec}; name a model as one of {forms}")
    if provider == "ollama":
        return Server(spec, model, is_ollama=True, address=ollama_address())

    address_variable, default_address, key_variable = COMPATIBLE[provider]
    address = os.environ.get(address_variable) or default_address
    if not address:
        raise Broken(f"{spec} has no address; set {address_variable}")
    key = os.environ.get(key_variable, "")
    return Server(spec, model, is_ollama=False, address=address.rstrip("/"), key=key)


def ollama_address() -> str:
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/")
    if "://" in host:
        return host
    parts = urlsplit(f"//{host}")
    name = parts.hostname or "127.0.0.1"
    if ":" in name:
        name = f"[{name}]"
    return f"http://{name}:{parts.port or OLLAMA_PORT}"
