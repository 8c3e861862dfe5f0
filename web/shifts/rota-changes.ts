import { signal } from "@preact/signals";

/** This counts the changes to the rota that were made from this tab, so that what shows the rota reads it again. */
export const rotaChanges = signal(0);

/** A call whose reply is lost may have changed the rota too. */
export function changingRota<Reply>(call: Promise<Reply>): Promise<Reply> {
  return call.finally(() => rotaChanges.value++);
}
