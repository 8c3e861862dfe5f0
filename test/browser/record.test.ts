import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { AbsentReason, connect, Role, type WardwatchClient } from "../../src/client/index.js";
import { HOUR, MINUTE, readings, samples } from "../support/readings.js";
import { banner, button, expectAccessible, hasBand, loseReply, pdfText, SIZES } from "./browser.js";
import { ILL, UNWELL, WELL } from "./patients.js";
import { useBoard } from "./use-board.js";

const adminKey = crypto.randomUUID();
// The page also reads the record again at each new minute. This clock is too slow to reach one, so that only the
// stream can bring the news.
const startedAt = Date.now();
const clock = () => startedAt - (startedAt % MINUTE) + Math.floor((Date.now() - startedAt) / 100);
const board = useBoard({ adminKey, clock, heartbeatMs: 1000 });

function chart(client: WardwatchClient, encounterId: string, vitals: typeof WELL, minutesAgo = 0) {
  return client.ingest({ observations: readings(encounterId, clock() - minutesAgo * MINUTE, vitals) });
}

async function staff(name: string, role = Role.CLINICIAN) {
  const { secret } = await board.client.access.createKey({ name, roles: [role] });
  const client = connect({ address: board.hospital.first.address, token: secret });
  onTestFinished(client.close);
  return { client, secret };
}

async function openAs({ secret }: { secret: string }, ...address: Parameters<typeof board.open>) {
  const page = await board.open(...address);
  await page.getByLabel("API key or token").fill(secret);
  await button(page, "Sign in").click();
  return page;
}

/** The cells of one row of a grid, oldest first. */
async function cellsOf(page: Page, heading: string) {
  const row = page.locator(".set-grid tr").filter({ has: page.locator(`th:text-is("${heading}")`) });
  return (await row.locator("td").allTextContents()).map((text) => text.replace(/\s+/g, " ").trim());
}

const squash = (text: string) => text.replace(/\s+/g, " ");

test("a late set, a correction, a withdrawal and a late result show at once, each with who entered it", async () => {
  const [ann, bob] = [await staff("Ann"), await staff("Bob")];
  const encounterId = "r1";
  await ann.client.encounters.admitEncounter({ encounterId, wardId: "R", bed: "1" });
  for (const minutesAgo of [300, 240, 180]) await chart(ann.client, encounterId, WELL, minutesAgo);
  await chart(ann.client, encounterId, { ...WELL, SPO2: 95, O2_FLOW: 2, SUPPLEMENTAL_O2: "oxygen" }, 5);
  const page = await openAs(bob, "ward=R&patient=r1", SIZES.phone);
  await expect.poll(() => cellsOf(page, "NEWS2")).toEqual(["0 Low", "0 Low", "0 Low", "3 Low"]);

  await chart(ann.client, encounterId, { ...WELL, HEART_RATE: 88 }, 30);
  await expect.poll(() => cellsOf(page, "Pulse")).toEqual(["72", "72", "72", "88", "72"]);
  const scroller = page.getByRole("region", { name: "Sets of observations" });
  const hidden = () =>
    scroller.evaluate((it) => ({
      oldest: it.scrollLeft > 0,
      newest: it.scrollWidth - it.clientWidth - it.scrollLeft >= 2,
    }));
  expect(await hidden()).toEqual({ oldest: true, newest: false });
  await page.setViewportSize({ width: 844, height: 390 });
  await expect.poll(hidden).toEqual({ oldest: false, newest: false });
  await page.setViewportSize(SIZES.phone.viewport);
  await expect.poll(hidden).toEqual({ oldest: true, newest: false });

  await scroller.press("ArrowDown");
  for (const key of ["ArrowLeft", ...Array(4).fill("ArrowDown"), "Enter"]) await page.keyboard.press(key);
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox", { name: /^Pulse/ }).fill("98");
  await dialog.getByLabel("Reason").fill("Misread");
  await loseReply(page, "AmendObservation");
  await button(dialog, "Save correction").click();
  await dialog.getByText(/try again/i).waitFor();
  await button(dialog, "Save correction").click();
  await dialog.waitFor({ state: "hidden" });
  await expect
    .poll(async () => (await cellsOf(page, "Pulse"))[3])
    .toBe("88, withdrawn 98 +1 to the score corrected");
  expect((await cellsOf(page, "NEWS2"))[3]).toBe("1 Low");

  const { observations } = await ann.client.encounters.listObservations({
    encounterId,
    codes: ["TEMPERATURE"],
  });
  await ann.client.encounters.retractObservation({
    observationId: observations[1]!.observationId,
    reason: "Wrong bed",
  });
  await expect.poll(async () => (await cellsOf(page, "Temperature"))[1]).toBe("36.8, withdrawn");
  const [refusal] = readings(encounterId, clock(), { SPO2: 0 });
  await bob.client.ingest({
    observations: [
      ...readings(encounterId, clock() - 2 * HOUR, { CREATININE: 91 }, { unit: "umol/L", source: "Ann" }),
      { ...refusal, result: { case: "absentReason", value: AbsentReason.REFUSED } },
      { ...refusal, code: "RESP_RATE", result: { case: "value", value: 18 } },
    ],
  });
  await expect.poll(() => cellsOf(page, "Creatinine")).toEqual(["91"]);
  expect((await cellsOf(page, "SpO₂")).slice(-2)).toEqual([
    "95 +1 to the score",
    "refused (95%) +1 to the score",
  ]);
  expect(await cellsOf(page, "Entered by")).toEqual([
    ...["Ann", "Ann withdrawn by Ann", "Ann", "Ann corrected by Bob", "Ann", "Bob"],
    "Bob",
  ]);

  const timeline = squash(await page.locator(".timeline").innerText());
  expect(timeline).toMatch(/Result Taken [^:]+:\d\d: creatinine 91 µmol\/L Entered by Bob/);
  expect(timeline).toMatch(/Withdrawn Taken [^:]+:\d\d: temperature 36.8 °C Wrong bed Withdrawn by Ann/);
  expect(timeline).toMatch(
    /Corrected Taken [^:]+:\d\d: pulse 98\/min \(was 88\/min\) Misread Corrected by Bob/,
  );
  expect(timeline).toContain("Admitted To R, bed 1, by Ann");

  await page.getByRole("img", { name: "Creatinine chart: lowest 91, highest 91" }).waitFor();
  await page.getByRole("img", { name: "Air or oxygen chart: lowest Air, highest O₂" }).waitFor();
  await expect.poll(() => hasBand(page, "Oxygen flow", 2)).toBe(true);
  expect([await hasBand(page, "Consciousness", 3), await hasBand(page, "Creatinine", 1)]).toEqual([
    true,
    false,
  ]);
  await expectAccessible(page);
});

test("the points of a GCS under 15 are shown on the component that is not normal", async () => {
  const ann = await staff("Gia");
  await ann.client.encounters.admitEncounter({ encounterId: "g1", wardId: "G", bed: "1" });
  await chart(ann.client, "g1", { ...WELL, GCS_EYE: 4, GCS_VERBAL: 4, GCS_MOTOR: 6 });
  const page = await openAs(ann, "ward=G&patient=g1");
  await expect.poll(() => cellsOf(page, "GCS verbal")).toEqual(["4 +3 to the score"]);
  expect([await cellsOf(page, "GCS eye"), await cellsOf(page, "GCS motor")]).toEqual([["4"], ["6"]]);
});

test("a patient prints whole from a dark phone, with who they are on every page", async () => {
  const { client } = board;
  const encounterId = "p1";
  const patient = { patientId: "4471920", patientName: "Okafor, Adaeze", birthDate: "1951-04-02" };
  const at = timestampFromMs(clock() - 121 * HOUR);
  await client.encounters.admitEncounter({ encounterId, wardId: "P", bed: "12", at, ...patient });
  // Each set has its own systolic pressure, by which it can be found on paper.
  const pressures = Array.from({ length: 30 }, (_, index) => 150 + index);
  await client.ingest({
    observations: pressures.flatMap((SYSTOLIC_BP, index) =>
      readings(encounterId, clock() - (29 - index) * 4 * HOUR, { ...WELL, SYSTOLIC_BP }),
    ),
    series: [samples(encounterId, "HEART_RATE", clock() - 20 * MINUTE, 180, 75)],
  });
  const reader = await staff("Reader", Role.READ);
  const page = await openAs(reader, "ward=P&patient=p1", { ...SIZES.phone, colorScheme: "dark" });
  await button(page, "Whole stay").click();
  await expect.poll(() => cellsOf(page, "Systolic")).toEqual(pressures.map(String));
  expect(await page.locator(".set-grid button").count()).toBe(0);

  for (const format of ["A4", "Letter"]) {
    const sheets = await pdfText(page, { format });
    expect(sheets.length).toBeGreaterThan(2);
    for (const [index, sheet] of sheets.entries()) {
      expect(squash(sheet)).toMatch(
        /Okafor, Adaeze Printed \d+ \w+ \d{4}, \d\d:\d\d 4471920 · born 2 Apr 1951 .* ward P, bed 12/,
      );
      expect(sheet).toContain(`Page ${index + 1} of ${sheets.length}`);
    }
    const text = sheets.join("\n");
    const inGrid = [...text.matchAll(/^ *Systolic +mmHg +([\d ]+)$/gm)].flatMap(([, row]) =>
      row!.trim().split(/ +/),
    );
    expect(inGrid).toEqual(pressures.map(String));
    for (const pressure of pressures) expect(squash(text)).toContain(`systolic pressure ${pressure} mmHg`);
    expect(squash(text)).toMatch(/Charts .*Consciousness .*Timeline, newest first .*Admitted To P, bed 12/);
    expect(text).not.toMatch(/NOT LIVE|Whole stay/);
  }

  // The charts must be drawn, in paper's colours, by the time that the browser takes the page.
  const hasLightBand = page.evaluate(
    () =>
      new Promise((resolve) => {
        window.print = () => {
          dispatchEvent(new Event("beforeprint"));
          const canvas = document.querySelector<HTMLCanvasElement>('.paper [aria-label^="Pulse"] canvas')!;
          const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
          resolve(new Uint32Array(data.buffer).includes(0xffbcbcf9));
        };
      }),
  );
  await button(page, "Print").click();
  expect(await hasLightBand).toBe(true);

  await page.route("**/ListObservations", (route) => route.abort());
  await chart(client, encounterId, WELL);
  await page.locator("main").getByText("It is shown as it stood at").waitFor();
  expect(await cellsOf(page, "Systolic")).toEqual(expect.arrayContaining(pressures.map(String)));
  const sheets = (await pdfText(page)).map(squash);
  for (const sheet of sheets)
    expect(sheet).toContain("The record is out of reach. It is shown as it stood at");
  expect(sheets.join()).toContain("systolic pressure 179 mmHg");
});

test("the handover sheet has each patient in bed order, and warns on every page if the board was not live", async () => {
  const ann = await staff("Ann Lee");
  const { encounters, scoring } = ann.client;
  const beds = Array.from({ length: 12 }, (_, index) => `${index + 1}`);
  for (const bed of beds) {
    const patient = { patientId: `N${bed}`, patientName: `Patient ${bed}`, birthDate: "1960-01-05" };
    await encounters.admitEncounter({ encounterId: `h${bed}`, wardId: "H", bed, ...patient });
    await chart(ann.client, `h${bed}`, WELL, 40);
  }
  await chart(ann.client, "h10", { ...ILL, POTASSIUM: 7.3 });
  await chart(ann.client, "h2", UNWELL);
  await scoring.reviewPatient({ encounterId: "h2", note: "Fluids, then repeat lactate" });
  await encounters.pauseMonitoring({ encounterId: "h3", reason: "In theatre" });
  const page = await openAs(ann, "ward=H");
  await page.getByRole("link", { name: "Handover sheet" }).click();
  await page.getByText("12 patients, in bed order").waitFor();
  await expectAccessible(page);

  const sheets = (await pdfText(page)).map(squash);
  expect(sheets.length).toBeGreaterThan(1);
  for (const sheet of sheets)
    expect(sheet).toMatch(/^ ?Handover, ward H Printed \d+ \w+ \d{4}, \d\d:\d\d 12 patients/);
  const patients = sheets
    .join()
    .split(/(?=Bed \d)/)
    .slice(1);
  expect(
    patients.map((text) => text.match(/^Bed (\d+) Patient \1 N\1 · born 5 Jan 1960 .*Notes/)?.[1]),
  ).toEqual(beds);
  for (const words of [
    /NEWS2/,
    /up from 0/,
    /115/,
    /Next set/,
    /NEWS2 8/,
    /Potassium 7\.3/i,
    /Critical For \w+/,
  ])
    expect(patients[9]).toMatch(words);
  expect(patients[1]).toMatch(/Acknowledged by Ann Lee.*Plan Fluids, then repeat lactate/);
  expect(patients[2]).toContain("Paused");
  expect(sheets.join()).not.toContain("NOT LIVE");

  await page.route("**/health/ready", (route) => route.fulfill({ status: 503 }));
  // A tab that comes back into sight asks at once whether the service is ready.
  for (const hidden of [true, false])
    await page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await banner(page).getByText("not ready").waitFor();
  for (const sheet of await pdfText(page, { format: "Letter" }))
    expect(squash(sheet)).toMatch(/NOT LIVE: .* last right at/);
});
