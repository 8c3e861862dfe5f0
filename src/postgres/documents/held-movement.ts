import { z } from "zod";
import type { HeldMovement } from "../../engine/directory/held-movements.js";
import type { FeedMessage } from "../../engine/feeds/store.js";
import { DocumentType } from "./document.js";

interface StoredMovement extends Omit<HeldMovement, "message"> {
  readonly message: Omit<FeedMessage, "content"> & { readonly content: string };
}

/** This is stored in `held_movements.held`. The message's content is in Base64. */
export const HELD_MOVEMENT = new DocumentType<StoredMovement>({
  name: "held movement",
  shape: z.object({
    movement: z.object({ kind: z.string(), at: z.number() }),
    sender: z.object({ actor: z.string() }),
    message: z.object({ source: z.string(), content: z.string() }),
  }),
});
