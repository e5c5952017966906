// Stands between the browser and the dashboard as an SSH tunnel would, and can be cut.

import { once } from "node:events";
import net from "node:net";

export class Relay {
  #server = net.createServer((socket) => this.#pass(socket));
  #sockets = new Set();
  #isCut = false;
  #targetPort;

  /** Returns the origin at which it stands in for the other. */
  async listenFor(origin) {
    this.#targetPort = Number(new URL(origin).port);
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  cut() {
    this.#isCut = true;
    for (const socket of this.#sockets) {
      socket.destroy();
    }
  }

  mend() {
    this.#isCut = false;
  }

  close() {
    this.cut();
    this.#server.close();
  }

  #pass(browser) {
    if (this.#isCut) {
      browser.destroy();
      return;
    }
    const dashboard = net.connect(this.#targetPort, "127.0.0.1");
    this.#forward(browser, dashboard);
    this.#forward(dashboard, browser);
  }

  #forward(from, to) {
    this.#sockets.add(from);
    from.on("error", () => to.destroy());
    from.on("close", () => this.#sockets.delete(from));
    from.pipe(to);
  }
}
