// Things that arrive, for a test to wait on.

import { EventEmitter, once } from "node:events";

/** Only a failing test waits this long for anything. */
export const PATIENCE_MS = 20_000;

export class Queue {
  #items = [];
  #arrivals = new EventEmitter();

  put(item) {
    this.#items.push(item);
    this.#arrivals.emit("item");
  }

  async peek() {
    while (this.#items.length === 0) {
      await once(this.#arrivals, "item", { signal: AbortSignal.timeout(PATIENCE_MS) });
    }
    return this.#items[0];
  }

  async take() {
    await this.peek();
    return this.#items.shift();
  }
}
