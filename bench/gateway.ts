import type { ClientHttp2Stream } from "node:http2";
import { fromBinary } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { IngestStreamResponseSchema } from "../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { type Sign, signOf, wardOf } from "./patients.js";
import { type Connection, frame } from "./wire.js";

export const SIGNALS: readonly Sign[] = ["HEART_RATE", "SPO2", "RESP_RATE"];
const SAMPLES_PER_SECOND = 10;
/** Every time from 1978 to 3058 takes this many bytes as a varint. */
const SECONDS_BYTES = 5;

/** A SampleSeries as a field of IngestStreamRequest, ending in its start's seconds and its values, to be filled in. */
function seriesTemplate(bed: number, code: Sign, source: string, samples: number): Uint8Array {
  const writer = new BinaryWriter().tag(3, WireType.LengthDelimited).fork();
  for (const [field, text] of [
    [1, `bed-${bed}`],
    [2, code],
    [4, source],
    [10, wardOf(bed)],
  ] as const)
    writer.tag(field, WireType.LengthDelimited).string(text);
  writer
    .tag(6, WireType.LengthDelimited)
    .fork()
    .tag(2, WireType.Varint)
    .int32(1e9 / SAMPLES_PER_SECOND)
    .join();
  writer
    .tag(5, WireType.LengthDelimited)
    .fork()
    .tag(1, WireType.Varint)
    .int64(2 ** 31)
    .join();
  return writer
    .tag(7, WireType.LengthDelimited)
    .bytes(new Uint8Array(samples * 8))
    .join()
    .finish();
}

/** One IngestStream for some beds. Each message holds a series for each signal of each bed. */
export class Gateway {
  sent = 0;
  acknowledged = 0;
  samplesAccepted = 0;
  failure: Error | undefined;
  readonly #stream: ClientHttp2Stream;
  readonly #samplesOfMessage: number[] = [];
  readonly #templates = new Map<number, { bytes: Buffer; ends: number[] }>();

  constructor(
    connection: Connection,
    private readonly beds: readonly number[],
  ) {
    const onAcknowledgement = (bytes: Buffer): void => {
      this.samplesAccepted +=
        fromBinary(IngestStreamResponseSchema, bytes).accepted *
        (this.#samplesOfMessage[this.acknowledged++] ?? 0);
    };
    this.#stream = connection.open("ScoringService/IngestStream", onAcknowledgement, (failure) => {
      this.failure ??= failure;
    });
  }

  /** Patches a prepared message, since encoding each afresh would take much of a core. */
  send(startSecond: number, seconds: number): void {
    const samples = seconds * SAMPLES_PER_SECOND;
    const { bytes, ends } = this.#templateOf(samples);
    const message = Buffer.from(bytes);
    ends.forEach((end, index) => {
      const values = end - samples * 8;
      const start = values - (samples * 8 < 128 ? 2 : 3) - SECONDS_BYTES;
      for (let byte = 0; byte < SECONDS_BYTES; byte++)
        message[start + byte] =
          (Math.floor(startSecond / 128 ** byte) % 128) + (byte < SECONDS_BYTES - 1 ? 128 : 0);
      const bed = this.beds[Math.floor(index / SIGNALS.length)] as number;
      const sign = SIGNALS[index % SIGNALS.length] as Sign;
      for (let sample = 0; sample < samples; sample++)
        message.writeDoubleLE(
          signOf(bed, sign, (startSecond % 100_000) / 10 + sample / 100),
          values + sample * 8,
        );
    });
    this.#samplesOfMessage[this.sent++] = samples;
    this.#stream.write(message);
  }

  #templateOf(samples: number): { bytes: Buffer; ends: number[] } {
    let template = this.#templates.get(samples);
    if (template === undefined) {
      const parts = this.beds.flatMap((bed) =>
        SIGNALS.map((code) => seriesTemplate(bed, code, `gateway-${this.beds[0]}`, samples)),
      );
      const bytes = frame(Buffer.concat(parts));
      let end = bytes.length - parts.reduce((sum, part) => sum + part.length, 0);
      const ends = parts.map((part) => {
        end += part.length;
        return end;
      });
      template = { bytes, ends };
      this.#templates.set(samples, template);
    }
    return template;
  }
}
