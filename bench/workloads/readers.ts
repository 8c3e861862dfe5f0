import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import {
  ListBoardRequestSchema,
  ListBoardResponseSchema,
} from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { check, type Figures, pace, percentile } from "../measure.js";
import { BEDS_PER_WARD, ingestRequest, SET_SIZE, signOf, wardOf } from "../patients.js";
import { Probes } from "../probes.js";
import type { Rig } from "../rig.js";
import { HOSPITAL_SIZE, Sender, subscribe } from "../senders.js";
import { frame } from "../wire.js";

const SUBSCRIBERS = 1000;
const WARDS = 30;
const ALERTS_PER_SECOND = 50;
const READINGS_PER_SECOND = 50;

/** Each subscriber has a connection of its own, and follows one ward. */
export function fanOut(rig: Rig, quick: boolean): Promise<Figures> {
  return rig.stage(async (stage) => {
    const service = await stage.startService();
    const wardAt = (index: number): string => `ward-${index % WARDS}`;
    const probes = new Probes(service.connect(), wardAt);
    for (let index = 0; index < SUBSCRIBERS; index++)
      await subscribe(service.connect(), { wardIds: [wardAt(index)] }, probes.onMessage);
    const subscribersOf = (patient: number): number =>
      Math.floor(SUBSCRIBERS / WARDS) + Number(patient % WARDS < SUBSCRIBERS % WARDS);
    return {
      fanout_p99_ms: await probes.run(ALERTS_PER_SECOND, quick ? 6 : 30, (index) => index, subscribersOf),
    };
  });
}

/** Each ward's board is read in turn, one call at a time, while readings keep arriving all over the hospital. */
export function board(rig: Rig, quick: boolean): Promise<Figures> {
  return rig.stage(async (stage) => {
    const service = await stage.startService();
    await new Sender("bed", [service], HOSPITAL_SIZE, 60_000).batches(HOSPITAL_SIZE * SET_SIZE);
    const [reader, writer] = [service.connect(), service.connect()];
    const requests = Array.from({ length: HOSPITAL_SIZE / BEDS_PER_WARD }, (_, ward) =>
      frame(
        toBinary(
          ListBoardRequestSchema,
          create(ListBoardRequestSchema, { wardIds: [wardOf(ward * BEDS_PER_WARD)] }),
        ),
      ),
    );
    for (const request of requests) {
      const { entries } = fromBinary(
        ListBoardResponseSchema,
        await reader.call("EncounterService/ListBoard", request),
      );
      check("patients on a board", entries.length, BEDS_PER_WARD);
    }

    const calls: Promise<unknown>[] = [];
    let writing = true;
    const writes = pace(READINGS_PER_SECOND, quick ? 5 : 20, (index) => {
      const patient = (index * 37) % HOSPITAL_SIZE;
      const pulse = {
        encounterId: `bed-${patient}`,
        wardId: wardOf(patient),
        code: "HEART_RATE",
        value: signOf(patient, "HEART_RATE", index),
        at: Date.now(),
      };
      calls.push(writer.call("ScoringService/Ingest", ingestRequest([pulse])));
    }).finally(() => {
      writing = false;
    });
    const latenciesMs: number[] = [];
    while (writing) {
      const start = performance.now();
      await reader.call(
        "EncounterService/ListBoard",
        requests[latenciesMs.length % requests.length] as Buffer,
      );
      latenciesMs.push(performance.now() - start);
    }
    await writes;
    await Promise.all(calls);
    return { board_p99_ms: percentile(latenciesMs, 0.99), board_median_ms: percentile(latenciesMs, 0.5) };
  });
}
