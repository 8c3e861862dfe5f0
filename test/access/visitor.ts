import type { DescService } from "@bufbuild/protobuf";
import { createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import type { SignInStatus } from "../../src/api/access/sign-in/status.js";

/** No server listens here. A visitor sends what is meant for it to a replica, as a proxy would. */
export const PUBLIC_URL = "https://board.hospital.test";

interface Replica {
  httpPort: number;
}

/** Does what a browser does during a sign-in: it keeps cookies, follows redirects and fills in the provider's form. */
export class Visitor {
  readonly cookies = new Map<string, string>();
  readonly setCookies: string[] = [];

  get headers() {
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    return { cookie, origin: PUBLIC_URL };
  }

  /** Returns the address on the board at which the visit ends. `edit` may change each address before it is visited. */
  async signIn(replica: Replica, user: string, edit = (url: string) => url) {
    let url = `${PUBLIC_URL}/sign-in/start`;
    while (!url.startsWith(PUBLIC_URL) || url.includes("/sign-in/")) {
      const body = url.includes("/interaction/") ? new URLSearchParams({ user }) : undefined;
      const reply = await this.#fetch(replica, edit(url), {
        body,
        method: body && "POST",
        headers: { cookie: this.headers.cookie },
      });
      const location = reply.headers.get("location");
      if (location === null) throw new Error(`${url} answered ${reply.status}: ${await reply.text()}`);
      url = new URL(location, url).href;
    }
    return url;
  }

  async post(replica: Replica, action: string, headers: object = this.headers) {
    const reply = await this.#fetch(replica, `${PUBLIC_URL}/sign-in/${action}`, {
      method: "POST",
      headers: { ...headers },
    });
    return (await reply.json()) as SignInStatus;
  }

  client<S extends DescService>(service: S, { httpPort }: Replica, headers: object = this.headers) {
    const addHeaders: Interceptor = (next) => (request) => {
      for (const [name, value] of Object.entries(headers)) request.header.set(name, value);
      return next(request);
    };
    const baseUrl = `http://127.0.0.1:${httpPort}`;
    return createClient(
      service,
      createConnectTransport({ baseUrl, httpVersion: "1.1", interceptors: [addHeaders] }),
    );
  }

  async #fetch({ httpPort }: Replica, url: string, init: RequestInit) {
    const reply = await fetch(url.replace(PUBLIC_URL, `http://127.0.0.1:${httpPort}`), {
      ...init,
      redirect: "manual",
    });
    for (const header of reply.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(header)!;
      if (value) this.cookies.set(name!, value);
      else this.cookies.delete(name!);
      this.setCookies.push(header);
    }
    return reply;
  }
}
