/** These calls let an admin read a refused message, and submit it again. */
import { randomUUID } from "node:crypto";
import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  FeedService,
  MessageFormat,
  type RefusedMessageSchema,
} from "../../../gen/ts/wardwatch/v1/feed_service_pb.js";
import { Refusal } from "../../encounter/refusal.js";
import type { AccessKind, AccessLogStore } from "../../engine/access-store.js";
import type { Engine } from "../../engine/engine.js";
import type { Receipt } from "../../engine/feeds/feeds.js";
import type { KeptMessage, KeptMessageStore, RefusedMessage } from "../../engine/feeds/store.js";
import { runInSlices } from "../../engine/slices.js";
import { readHl7InSteps } from "../../formats/hl7/read-message.js";
import { takeFhir } from "../fhir/receive.js";
import { fromPageToken, pageSizeOf, toPage } from "../handlers/pagination.js";
import { toRejection } from "../messages/observation.js";
import { toTimestamp } from "../messages/time.js";
import { takeHl7 } from "../mllp/take.js";
import { type Call, implement, type Rpc } from "../rpc.js";
import { toItemCounts } from "./list-feeds.js";
import type { ReaderSettings } from "./reader-settings.js";

const MAX_CONTENT_BYTES = 2 * 1024 * 1024;
const MAX_FAULTS = 100;
const FORMATS = { hl7: MessageFormat.HL7, fhir: MessageFormat.FHIR };

export interface RefusedMessageParts {
  readonly engine: Engine;
  readonly messages: KeptMessageStore;
  readonly accessLog: Pick<AccessLogStore, "write">;
  readonly settings: ReaderSettings;
}

export function refusedMessageRpcs({ engine, messages, accessLog, settings }: RefusedMessageParts): Rpc[] {
  /** A message is given out only once the access log has that on record. */
  async function open(id: bigint, call: Call, kind: AccessKind, method: string): Promise<KeptMessage> {
    const message = id < Number.MAX_SAFE_INTEGER ? await messages.readRefused(Number(id)) : undefined;
    if (message === undefined)
      throw new Refusal(
        "not-found",
        "id: there is no such refused message; it may have expired, or been accepted since",
      );
    const nowMs = engine.now();
    const [actor, credential, subject] = [
      call.caller.name,
      call.credential.id,
      `${id} from ${message.source}`,
    ];
    await accessLog.write([
      {
        id: randomUUID(),
        kind,
        actor,
        actorName: call.caller.personName,
        credential,
        subject,
        method,
        firstAtMs: nowMs,
        lastAtMs: nowMs,
        count: 1,
      },
    ]);
    return message;
  }

  /** The audit trail names the admin, and the limits are those of the first sender. */
  async function take(message: KeptMessage, { caller }: Call): Promise<Receipt> {
    const { format, content, sender: first, receivedAt } = message;
    const sender = { ...first, actor: caller.name, actorName: caller.personName, receivedAt };
    if (format === "fhir")
      return (await takeFhir(engine, content, { ...settings, source: first.actor }, sender)).receipt;
    const options = { ...settings, vocabulary: engine.policy.vocabulary, receivedAt };
    return takeHl7(
      engine,
      message,
      await runInSlices(readHl7InSteps({ bytes: content, oversize: false }, options)),
      sender,
    );
  }

  return implement(FeedService, {
    listRefusedMessages: {
      role: "admin",
      allWards: true,
      async handle({ source, pageSize, pageToken }, call) {
        const size = pageSizeOf(pageSize);
        const [beforeId] = fromPageToken(pageToken, [Number.MAX_SAFE_INTEGER]);
        call.noteRead(undefined);
        const found = await messages.listRefused(source || undefined, beforeId, size + 1);
        const { items, nextPageToken } = toPage(found, size, ({ id }) => [id]);
        return { messages: items.map(toRefusedMessage), nextPageToken };
      },
    },

    getRefusedMessage: {
      role: "admin",
      allWards: true,
      async handle({ id, offset }, call) {
        const message = await open(id, call, "read-message", "FeedService/GetRefusedMessage");
        return {
          message: toRefusedMessage({ ...message, sizeBytes: message.content.length }),
          content: message.content.subarray(offset, offset + MAX_CONTENT_BYTES),
        };
      },
    },

    resubmitMessage: {
      role: "admin",
      allWards: true,
      async handle({ id, content }, call) {
        const kept = await open(id, call, "resubmitted-message", "FeedService/ResubmitMessage");
        await engine.refreshPolicy();
        const mended = content.length > 0 ? Buffer.from(content) : kept.content;
        const message = { ...kept, content: mended, policyRevision: engine.policy.revision };
        const receipt = await take(message, call);
        await engine.feeds.recordResubmitted(kept, message, receipt);
        return {
          accepted: receipt.faults.length === 0,
          items: toItemCounts(receipt.items),
          faults: receipt.faults
            .slice(0, MAX_FAULTS)
            .map((fault) => toRejection({ ...fault, index: 0, inSeries: false })),
        };
      },
    },
  });
}

function toRefusedMessage({
  id,
  source,
  format,
  receivedAt,
  controlId,
  cause,
  sizeBytes,
}: RefusedMessage): MessageInitShape<typeof RefusedMessageSchema> {
  return {
    id: BigInt(id),
    source,
    format: FORMATS[format],
    receivedAt: toTimestamp(receivedAt),
    controlId,
    cause,
    sizeBytes,
  };
}
