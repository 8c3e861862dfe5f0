import { once } from "node:events";
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net";
import { LOOPBACK } from "./stage.js";

interface Link {
  readonly sockets: readonly Socket[];
  /** Nothing passes any more, and neither end is told. */
  dead: boolean;
}

/** The network between a replica and a server, or the address that follows a database's primary. */
export class TcpProxy {
  #mode: "open" | "refusing" | "silent" | "losing replies" = "open";
  readonly #links = new Set<Link>();
  readonly #server = createServer({ noDelay: true }, (socket) => this.#link(socket));

  private constructor(public target: NetConnectOpts) {}

  static async to(target: NetConnectOpts): Promise<TcpProxy> {
    const proxy = new TcpProxy(target);
    await once(proxy.#server.listen(0, LOOPBACK), "listening");
    return proxy;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  /** Breaks every connection, and refuses new ones. */
  cut(): void {
    this.#mode = "refusing";
    for (const { sockets } of this.#links) for (const socket of sockets) socket.destroy();
  }

  /** As when a machine loses power. Its connections stay dead after `open`. */
  silence(): void {
    this.#mode = "silent";
    for (const link of this.#links) link.dead = true;
  }

  /** Requests still arrive and are carried out. Follow it with `cut`. */
  loseReplies(): void {
    this.#mode = "losing replies";
  }

  open(): void {
    this.#mode = "open";
  }

  close(): void {
    this.cut();
    this.#server.close();
  }

  #link(near: Socket): void {
    if (this.#mode === "refusing") {
      near.destroy();
      return;
    }
    const far = connect({ ...this.target, noDelay: true });
    const link = { sockets: [near, far], dead: this.#mode === "silent" };
    this.#links.add(link);
    near.on("data", (bytes) => link.dead || far.write(bytes));
    far.on("data", (bytes) => link.dead || this.#mode === "losing replies" || near.write(bytes));
    for (const socket of link.sockets) socket.on("error", () => {});
    far.on("close", () => link.dead || near.end());
    near.on("close", () => {
      far.end();
      this.#links.delete(link);
    });
  }
}
