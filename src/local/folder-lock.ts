import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { readdir, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isListening } from "./socket-folder.js";

const CLAIM_PREFIX = "owner-";
const MAX_ATTEMPTS = 5;
const MAX_BACKOFF_MS = 100;

export interface FolderLock {
  release(): Promise<void>;
}

/**
 * Takes the folder, or gives undefined if a live process has it. Node has no flock, so a claim is a listening
 * socket, which the kernel ends with its process. Each contender claims first and looks second, so at least
 * one of any two sees the other. If both do, both back off and try again.
 */
export async function lockFolder(folder: string): Promise<FolderLock | undefined> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const own = join(folder, CLAIM_PREFIX + randomBytes(6).toString("hex"));
    const server = createServer((socket) => socket.destroy()).listen(own);
    await once(server, "listening");
    const release = (): Promise<void> => new Promise((resolve) => server.close(() => resolve()));

    const rivals = (await listClaims(folder)).filter((claim) => claim !== own);
    if (!(await anyListening(rivals))) {
      await Promise.all(rivals.map((dead) => rm(dead, { force: true })));
      return { release };
    }
    await release();
    await sleep(randomInt(MAX_BACKOFF_MS));
  }
  return undefined;
}

export async function isFolderLocked(folder: string): Promise<boolean> {
  return anyListening(await listClaims(folder));
}

async function listClaims(folder: string): Promise<string[]> {
  const names = await readdir(folder);
  return names.filter((name) => name.startsWith(CLAIM_PREFIX)).map((name) => join(folder, name));
}

async function anyListening(claims: string[]): Promise<boolean> {
  return (await Promise.all(claims.map(isListening))).includes(true);
}
