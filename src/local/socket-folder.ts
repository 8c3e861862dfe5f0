import { lutimes, mkdtemp, rm, symlink } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";

/** A socket's path holds 103 bytes on macOS and 107 on Linux. Our names inside the folder take up to 25. */
const MAX_FOLDER_BYTES = 78;
/** Leaves out what lists and URLs give a meaning, such as the comma between libpq's hosts. */
const PLAIN_PATH = /^[\w ./@-]+$/;
/** Cleaners of /tmp remove what has gone untouched for days. */
const TOUCH_INTERVAL_MS = 3_600_000;

export interface SocketFolder {
  readonly path: string;
  close(): Promise<void>;
}

/** Names a folder by a path that sockets can use: its own, or else a private link from /tmp. */
export async function openSocketFolder(folder: string): Promise<SocketFolder> {
  if (folder.length <= MAX_FOLDER_BYTES && PLAIN_PATH.test(folder)) {
    return { path: folder, close: async () => {} };
  }
  // os.tmpdir() is not used, because its own path can be too long.
  const parent = await mkdtemp("/tmp/wardwatch-");
  const path = join(parent, "run");
  await symlink(folder, path);
  const touch = setInterval(() => lutimes(path, new Date(), new Date()).catch(() => {}), TOUCH_INTERVAL_MS);
  touch.unref();
  return {
    path,
    async close(): Promise<void> {
      clearInterval(touch);
      await rm(parent, { recursive: true, force: true });
    },
  };
}

/** Whether a live process holds the socket. Unlike a process id, this cannot outlast a crash or a reboot. */
export function isListening(socketPath: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const socket = connect(socketPath, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT" || error.code === "ECONNREFUSED") resolve(false);
      else if (error.code === "EAGAIN" || error.code === "ECONNRESET") resolve(true);
      else reject(error);
    });
  });
}
