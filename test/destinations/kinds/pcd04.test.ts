import type { Socket } from "node:net";
import type { TlsOptions } from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { pcd04 } from "../../../src/destinations/kinds/pcd04.js";
import { createCertificates } from "../../support/certificates.js";
import { eventually } from "../../support/listener.js";
import { BY_DOCTOR, CLOSED, newAlert, open, signal } from "./messages.js";
import { acknowledgement, fields, hasPythonHl7, readWithPython, startMllpReceiver } from "./receivers.js";

async function start(settings = {}, secure?: TlsOptions) {
  const receiver = await startMllpReceiver(secure);
  onTestFinished(receiver.stop);
  const takeOver = (own = settings) => open(pcd04, { host: "127.0.0.1", port: receiver.port, ...own });
  return { ...receiver, takeOver, sender: takeOver(), alert: newAlert() };
}

describe("an alarm report", () => {
  test("starts an alarm for each page, which later reports name", async () => {
    const { sender, alert, messages } = await start();
    for (const message of [
      alert.page({ severity: "warning" }),
      alert.news({ acknowledged: BY_DOCTOR }),
      alert.page({ severity: "critical", acknowledged: undefined }),
      alert.news({ condition: undefined }),
      alert.news(CLOSED),
    ])
      await sender.send(message, signal);
    const [first, second] = [1, 3].map((version) => `^${alert.id}-${version}&WARDWATCH`);
    expect(
      messages().map((each) => [fields(each, "OBX", 5).slice(2).join(" "), ...fields(each, "OBR", 29)]),
    ).toEqual([
      ["start active enabled PM SP", ""],
      ["update active alert-acknowledged PM SP", first],
      ["start active enabled PH SP", ""],
      ["end inactive enabled PH SP", first],
      ["update latched enabled PH SP", second],
      ["end inactive enabled PH SP", second],
    ]);
    const orders = messages().flatMap((each) => fields(each, "OBR", 3));
    expect(orders[0]).toBe(`${alert.id}-1^WARDWATCH`);
    expect(new Set(orders).size).toBe(6);
  });

  test("is the same from another replica", async () => {
    const { takeOver, alert, received } = await start();
    for (const message of [alert.page(), alert.news(CLOSED)])
      for (const sender of [takeOver(), takeOver()]) await sender.send(message, signal);
    expect([received[1], received[3]]).toEqual([received[0], received[2]]);
  });

  test("of a silent feed is technical, and has a ward and no patient", async () => {
    const { sender, messages } = await start();
    await sender.send(
      newAlert({ encounterId: "", patientId: "", bed: "", rule: "feed-silent:lab" }).page(),
      signal,
    );
    const [message] = messages();
    expect(message.getAllSegments("PID")).toEqual([]);
    expect(message.getSegment("PV1")!.toString()).toBe("PV1|1|N|7b");
    expect(fields(message, "OBX", 5).at(-1)).toBe("ST");
  });

  test.skipIf(!hasPythonHl7)("keeps users' text as text, as python-hl7 reads it", async () => {
    const { sender, alert, received, messages } = await start();
    const text = "a|b^c~d\\e&f";
    const patientIds = [
      { value: "9434765919", authority: "urn:oid:2.16.840.1.113883.2.1.4.1", type: "NH" },
      { value: text, authority: "St A&E", type: "MR" },
    ];
    const page = alert.page({ message: `${text}\rOBX|9\x1c`, wardId: text, bed: "4\r\x1c\rPID|" });
    await sender.send({ ...page, patient: { patientId: text, patientIds, name: "Nguyễn, 美玲" } }, signal);
    const expected = {
      "MSH.F18": "UNICODE UTF-8",
      "PID.F3.R1.C1": text,
      "PID.F3.R1.C4": "St A&E",
      "PID.F3.R2.C4.S2": "2.16.840.1.113883.2.1.4.1",
      "PID.F5.R1.C1": "Nguyễn",
      "PID.F5.R1.C2": "美玲",
      "PV1.F3.R1.C1": text,
      "PV1.F3.R1.C3": "4\r\x1c\rPID|",
      "OBX1.F5": expect.stringContaining(`: ${text} OBX|9`),
      "OBX7.F5": "SP",
    };
    expect(readWithPython(received[0], Object.keys(expected))).toEqual(Object.values(expected));
    expect(fields(messages()[0], "OBX", 11)).toEqual(Array(7).fill("R"));
  });

  test("whose text is cut still names the other alerts, and has all of the words in a note", async () => {
    const { sender, alert, messages } = await start();
    await sender.send(alert.page(), signal);
    const message = `${"a".repeat(600)} and ${"b".repeat(600)}`;
    const page = newAlert({ message }).page();
    const companions = [{ id: "other", version: 1, rule: "qsofa" }];
    await sender.send({ ...page, event: { ...page.event, companions } }, signal);
    const [whole, cut] = messages();
    expect(fields(cut, "OBX", 5)[0]).toMatch(/a and b+\.+ Also: qsofa$/);
    expect(fields(cut, "OBX", 5)[0]).toHaveLength(1024);
    expect(fields(cut, "NTE", 3).at(-1)).toBe(`message: ${message}`);
    expect(fields(whole, "NTE", 3).join()).not.toContain("message:");
  });

  test("is encoded as MSH-18 says", async () => {
    const { sender, alert, received } = await start({ charset: "8859/1" });
    await sender.send({ ...alert.page(), patient: { patientId: "P1", name: "Müller, Zoë" } }, signal);
    expect(received[0].toString("latin1")).toMatch(/\|8859\/1\|.*\|Müller\^Zoë\r/s);
  });
});

describe("the MLLP client", () => {
  const write = (reply: (id: string) => string) => (socket: Socket, id: string) => socket.write(reply(id));
  test.each<[string, (socket: Socket, id: string) => unknown, string, RegExp?]>([
    ["CA", write((id) => acknowledgement("CA", id)), "delivered"],
    ["AE", write((id) => acknowledgement("AE", id)), "refused", /AE/],
    ["CR", write((id) => acknowledgement("CR", id)), "refused", /CR/],
    ["AR", write((id) => acknowledgement("AR", id)), "retry", /AR/],
    ["CE", write((id) => acknowledgement("CE", id)), "retry", /CE/],
    [
      "another message's AE first",
      write((id) => acknowledgement("AE", "x") + acknowledgement("AA", id)),
      "delivered",
    ],
    ["only another message's AA", (socket) => socket.end(acknowledgement("AA", "x")), "retry", /MSA-2/],
    [
      "an unknown code",
      (socket, id) => socket.end(acknowledgement("OK", id)),
      "retry",
      /not an acknowledgement/,
    ],
    ["without end", write(() => `\x0b${"x".repeat(100_000)}`), "retry", /over 65536 bytes/],
    ["by hanging up", (socket) => socket.end(), "retry", /closed before/],
  ])("a receiver that answers %s", async (_, answer, result, cause = /^$/) => {
    const { sender, alert, behaviour } = await start();
    behaviour.answer = answer;
    const outcome = await sender.send(alert.page(), signal);
    expect([outcome.result, outcome.cause ?? ""]).toEqual([result, expect.stringMatching(cause)]);
  });

  test("a receiver that hangs costs only the calls whose time runs out", async () => {
    const { sender, behaviour, received } = await start();
    const usual = behaviour.answer;
    behaviour.answer = () => {};
    const limits = [new AbortController(), new AbortController(), new AbortController()];
    const [hung, queued, patient] = limits.map((limit) => sender.send(newAlert().page(), limit.signal));
    await eventually(() => received.length).toBe(1);
    limits[1].abort();
    expect(await queued).toMatchObject({ result: "retry", notReceived: true });
    behaviour.answer = usual;
    limits[0].abort();
    expect(await hung).toEqual({ result: "retry", cause: "no answer in time" });
    expect(await patient).toEqual({ result: "delivered" });
    expect(received).toHaveLength(2);
  });

  test.each([
    ["keeps the connection", false, 1],
    ["hangs up after each answer", true, 10],
  ])("pages that overlap all reach a receiver that %s", async (_, hangsUp, connections) => {
    const { sender, behaviour, sockets } = await start();
    if (hangsUp) behaviour.answer = (socket, id) => socket.writable && socket.end(acknowledgement("AA", id));
    const outcomes = await Promise.all(
      Array.from({ length: 10 }, () => sender.send(newAlert().page(), signal)),
    );
    expect(outcomes).toEqual(Array(10).fill({ result: "delivered" }));
    expect(sockets.size).toBe(connections);
  });

  test("TLS verifies the receiver, and shows our own certificate", async () => {
    const { ca, server, client, remove } = createCertificates();
    onTestFinished(remove);
    const files = { ca_file: ca.certFile, cert_file: client.certFile, key_file: client.keyFile };
    const { sender, takeOver, alert, received } = await start(files, {
      ...server,
      ca: ca.cert,
      requestCert: true,
    });
    const page = alert.page();
    expect(await takeOver({ tls: true }).send(page, signal)).toMatchObject({
      result: "retry",
      notReceived: true,
    });
    expect(await takeOver({ ca_file: ca.certFile }).send(page, signal)).toMatchObject({ result: "retry" });
    expect(await sender.check(signal)).toEqual({ result: "delivered" });
    expect(received).toEqual([]);
    expect(await sender.send(page, signal)).toEqual({ result: "delivered" });
    expect(() => takeOver({ ...files, key_file: server.keyFile })).toThrow("must hold the key of cert_file");
  });

  test.each([
    [{ host: "localhost:2575" }, "host", "with no port"],
    [{ port: 70_000 }, "port", "1 to 65535"],
    [{ charset: "UTF-16" }, "charset", "UNICODE UTF-8"],
    [{ ca_file: "no-such-file.pem" }, "ca_file", "ENOENT"],
    [{ ca_file: "package.json" }, "ca_file", "PEM"],
    [{ receiving_facility: 7 }, "receiving_facility", "quotes"],
  ])("the settings %j are refused", (settings, key, cause) => {
    const { error } = pcd04.settings({}).safeParse({ host: "127.0.0.1", port: 1, ...settings });
    expect(error?.issues).toMatchObject([{ path: [key], message: expect.stringContaining(cause) }]);
  });
});
