import type { DestinationKind } from "./kind.js";
import { webhook } from "./kinds/webhook.js";

export const KINDS: readonly DestinationKind[] = [webhook];
