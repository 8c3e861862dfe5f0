import type { DestinationKind } from "./kind.js";
import { alertmanager } from "./kinds/alertmanager.js";
import { hl7Scores } from "./kinds/hl7-scores.js";
import { pagerduty } from "./kinds/pagerduty.js";
import { pcd04 } from "./kinds/pcd04.js";
import { webhook } from "./kinds/webhook.js";

export const KINDS: readonly DestinationKind[] = [webhook, alertmanager, pagerduty, pcd04, hl7Scores];
