import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type Proxy = Awaited<ReturnType<typeof startProxy>>;

/** A loopback TCP proxy that breaks connections on demand. */
export async function startProxy(port: number) {
  const sockets = new Set<Socket>();
  const frozen = new WeakSet<Socket>();
  let trap: { from: "client" | "service"; text: string } | undefined;
  let refusing = false;
  let cuts = 0;

  function cut() {
    cuts++;
    for (const socket of sockets) socket.destroy();
  }

  function forward(source: Socket, target: Socket, from: "client" | "service") {
    let tail = Buffer.alloc(0);
    sockets.add(source.setNoDelay());
    source.on("data", (chunk) => {
      if (frozen.has(source)) return;
      const seen = Buffer.concat([tail, chunk]);
      if (trap?.from === from && seen.includes(trap.text)) {
        trap = undefined;
        return cut();
      }
      tail = trap ? seen.subarray(-trap.text.length) : Buffer.alloc(0);
      target.write(chunk);
    });
    source.on("error", () => source.destroy());
    source.on("close", () => {
      sockets.delete(source);
      if (!frozen.has(source)) target.end();
    });
  }

  const server = createServer((client) => {
    if (refusing) return void client.destroy();
    const service = connect(port, "127.0.0.1");
    forward(client, service, "client");
    forward(service, client, "service");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    cuts: () => cuts,
    cut,
    /** Cuts once, in place of passing on the bytes that hold `text`. */
    cutAt(from: "client" | "service", text: string) {
      trap = { from, text };
    },
    /** Cuts, and drops new connections until `restore`. */
    refuse() {
      refusing = true;
      cut();
    },
    restore() {
      refusing = false;
    },
    /** Leaves today's connections open, but lets nothing through them. */
    freeze() {
      for (const socket of sockets) frozen.add(socket);
    },
    async close() {
      cut();
      await once(server.close(), "close");
    },
  };
}
