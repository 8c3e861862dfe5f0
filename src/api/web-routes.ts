import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Route } from "./rpc.js";

// The package's own name resolves to its root from src/ and from dist/src/ alike.
const BUNDLE = new URL("dist/web/", import.meta.resolve("wardwatch/package.json"));

/** Nothing else is served, so no request can name a file. */
const FILES = [
  { path: "/", name: "index.html", type: "text/html; charset=utf-8" },
  { path: "/board.js", name: "board.js", type: "text/javascript; charset=utf-8" },
  { path: "/board.css", name: "board.css", type: "text/css; charset=utf-8" },
  { path: "/icon.svg", name: "icon.svg", type: "image/svg+xml" },
  { path: "/licences.txt", name: "licences.txt", type: "text/plain; charset=utf-8" },
] as const;

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), microphone=(), geolocation=()",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  // The browser checks on every load, so that an upgrade reaches each screen when it next reloads.
  "cache-control": "no-cache",
};

interface Asset {
  readonly body: Buffer;
  readonly etag: string;
}

/**
 * Serves the ward board's files to anyone. They hold no patient data, since the page signs in and calls the
 * API like any client.
 */
export function webRoutes(): Route[] {
  return FILES.map(({ path, name, type }) => {
    let asset: Asset | undefined;
    return {
      method: "GET",
      path,
      role: "public",
      async handle(request, response) {
        asset ??= await load(name);
        send(asset, type, request, response);
      },
    };
  });
}

async function load(name: string): Promise<Asset | undefined> {
  try {
    const body = await readFile(new URL(name, BUNDLE));
    return { body, etag: `"${createHash("sha256").update(body).digest("base64url")}"` };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

function send(
  asset: Asset | undefined,
  type: string,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  if (!asset) {
    response.writeHead(503, { ...HEADERS, "content-type": "text/plain; charset=utf-8" });
    response.end('The ward board has not been built. Run "npm run build".\n');
  } else if (request.headers["if-none-match"] === asset.etag) {
    response.writeHead(304, { ...HEADERS, etag: asset.etag }).end();
  } else {
    response.writeHead(200, {
      ...HEADERS,
      etag: asset.etag,
      "content-type": type,
      "content-length": asset.body.length,
    });
    response.end(asset.body);
  }
}
