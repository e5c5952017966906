// A model on loopback that replies only when the test says so, and with what.
//
// So a run stands still for as long as a test needs. It speaks OpenAI's chat format.

import { json } from "node:stream/consumers";

import { Queue } from "./queue.js";

const USAGE = { prompt_tokens: 1000, completion_tokens: 10, total_tokens: 1010 };

export class Model {
  /** With these, each reply costs ten cents. */
  static FLAGS = ["--model", "openai:mock", "--price", "100,0", "--context", "100000"];

  #requests = new Queue();
  #repliesGiven = 0;

  /** The handler of its HTTP server. */
  serve = async (request, response) => {
    if (request.url !== "/v1/chat/completions") {
      response.writeHead(404).end();
      return;
    }
    // A run may be killed while it sends.
    const body = await json(request).catch(() => null);
    if (body) {
      this.#requests.put({ body, response });
    }
  };

  /** Waits to be asked, and replies. Returns the text of the messages that it was sent. */
  async reply(reply) {
    const { body, response } = await this.#requests.take();
    this.#repliesGiven += 1;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of chunksOf(reply, `call-${this.#repliesGiven}`)) {
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    }
    response.end("data: [DONE]\n\n");
    return JSON.stringify(body.messages);
  }

  /** Waits until there is a request that has no reply yet. */
  async isAsked() {
    await this.#requests.peek();
  }

  /** Waits to be asked, and never replies to that. */
  async ignoreRequest() {
    await this.#requests.take();
  }
}

function chunksOf({ thought, tool_calls: calls = [] }, id) {
  const delta = { role: "assistant", content: thought };
  delta.tool_calls = calls.map((call, index) => ({
    index,
    id: `${id}-${index}`,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
  }));
  const reason = calls.length > 0 ? "tool_calls" : "stop";
  return [
    { choices: [{ index: 0, delta }] },
    { choices: [{ index: 0, delta: {}, finish_reason: reason }] },
    { choices: [], usage: USAGE },
  ];
}
