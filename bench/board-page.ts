/**
 * Measures the ward board in Chromium with a whole hospital on it: how soon it and the hospital's view open, how soon a
 * search answers, and whether an hour's updates grow the page. Run `npm run build`, and then
 * `npx tsx bench/board-page.ts`.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { type Browser, chromium, type Page } from "playwright-core";
import { connect, type WardwatchClient } from "../src/client/index.js";
import { HOUR_MS, SECOND_MS } from "../src/clinical/time.js";
import { median, timeAll } from "./measure.js";
import { BEDS_PER_WARD, charting, SET_SIZE, take, toObservation, wardOf } from "./patients.js";
import { startRig } from "./rig.js";

/** In the hour each patient has this many sets, and one stay in twenty ends and gives its bed to another. */
const SETS_AN_HOUR = 4;
const TURNOVER = 20;
/** The hour's updates come in this many steps, which is one every 5 seconds of a real hour. */
const STEPS = 720;
const MEMORY_SAMPLES = 8;
const IN_FLIGHT = 16;
const WAIT_MS = 120 * SECOND_MS;

const COUNT_NODES = `{
  const walker = document.createTreeWalker(document);
  let nodes = 1;
  while (walker.nextNode()) nodes++;
  nodes;
}`;

const FAMILY_NAMES = [
  "Okafor",
  "Nowak",
  "Haddad",
  "Lindqvist",
  "Tanaka",
  "Moreau",
  "Patel",
  "Brennan",
  "Silva",
];
const GIVEN_NAMES = [
  "Ann",
  "Tomasz",
  "Leila",
  "Erik",
  "Yui",
  "Luc",
  "Rina",
  "Maeve",
  "João",
  "Grace",
  "Omar",
];

const options = new Command()
  .description("Measures the ward board in Chromium.")
  .option("--patients <count>", "patients in the hospital", Number, 2000)
  .option("--opens <count>", "times to open the board and to search", Number, 5)
  .option(
    "--seconds <count>",
    "send the hour's updates in this time, or as fast as they are taken",
    Number,
    120,
  )
  .option("--real-hour", "send them over a real hour")
  .option("--chromium <path>", "the browser", process.env.CHROMIUM_PATH ?? "/usr/bin/chromium")
  .parse()
  .opts<{ patients: number; opens: number; seconds: number; realHour?: true; chromium: string }>();
const { patients } = options;

const numberOf = (patient: number): string => `${4_000_000 + patient}`;
const nameOf = (patient: number): string =>
  `${FAMILY_NAMES[patient % FAMILY_NAMES.length]}, ${GIVEN_NAMES[patient % GIVEN_NAMES.length]}`;

/** The stay that is in each bed. */
const stays = Array.from({ length: patients }, (_, bed) => `stay-${bed}`);

async function admit({ encounters }: WardwatchClient, bed: number, patient: number): Promise<void> {
  stays[bed] = `stay-${patient}`;
  await encounters.admitEncounter({
    encounterId: `stay-${patient}`,
    patientId: numberOf(patient),
    patientName: nameOf(patient),
    birthDate: `${1935 + (patient % 60)}-03-14`,
    wardId: wardOf(bed),
    bed: `${(bed % BEDS_PER_WARD) + 1}`,
  });
}

const vitals = charting("", patients, 0, 0);
let setsCharted = 0;

/** Charts a set for each of the next beds in turn. */
async function chartSets(client: WardwatchClient, sets: number): Promise<void> {
  const observations = Array.from({ length: sets }, () => stays[setsCharted++ % patients] as string).flatMap(
    (encounterId) => {
      const at = Date.now();
      return take(vitals, SET_SIZE).map((vital) => toObservation({ ...vital, encounterId, at }));
    },
  );
  if (observations.length === 0) return;
  const { rejections } = await client.scoring.ingest({ observations, omitScores: true });
  if (rejections.length > 0) throw new Error(`a set was rejected: ${rejections[0]?.message}`);
}

/** Resolves to the page's own time, since it began to load, of the first frame in which this text is there. */
async function timeOf(page: Page, selector: string, text = ""): Promise<number> {
  const found = `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
  const test = `${found}.some((each) => each.textContent.includes(${JSON.stringify(text)})) && performance.now()`;
  // Playwright's own waits look only a few times a second, and the page's policy forbids its `waitForFunction`.
  return page.evaluate<number>(`new Promise((resolve, reject) => {
    setTimeout(reject, ${WAIT_MS}, new Error("the page did not show it"));
    const look = () => { const at = ${test}; at ? resolve(at) : requestAnimationFrame(look); };
    look();
  })`);
}

/** Each opening has a new profile, so nothing comes from the browser's cache. */
async function open(browser: Browser, address: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  page.setDefaultTimeout(WAIT_MS);
  await page.goto(address, { waitUntil: "commit" });
  return page;
}

const timeOfAll = (page: Page): Promise<number> => timeOf(page, ".counts", `${patients} patients`);

/** From the text's arrival in the box to the patient's arrival among the answers. */
async function search(page: Page, patient: number): Promise<number> {
  const box = page.getByRole("searchbox").or(page.getByRole("combobox", { name: /search|find/i }));
  await page.evaluate(`addEventListener("input", () => { window.typedAt = performance.now(); }, true)`);
  const [answeredAt] = await Promise.all([
    timeOf(page, "[role=option]", numberOf(patient)),
    box.fill(numberOf(patient)),
  ]);
  return answeredAt - (await page.evaluate<number>("typedAt"));
}

async function followAnHour(client: WardwatchClient, page: Page): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const samples: object[] = [];
  async function sample(step: number): Promise<void> {
    await devtools.send("HeapProfiler.collectGarbage");
    const { metrics } = await devtools.send("Performance.getMetrics");
    const metric = (name: string): number => metrics.find((each) => each.name === name)?.value ?? Number.NaN;
    samples.push({
      minute: (60 * step) / STEPS,
      heapMb: Number((metric("JSHeapUsedSize") / 2 ** 20).toFixed(1)),
      domNodes: metric("Nodes"),
      // Rows gain nodes as their patients gain alerts, so a leak shows only in those that are off the page.
      offPage: metric("Nodes") - (await page.evaluate<number>(COUNT_NODES)),
      listeners: metric("JSEventListeners"),
      busySeconds: Number(metric("TaskDuration").toFixed(1)),
    });
  }

  const lastsMs = options.realHour ? HOUR_MS : options.seconds * SECOND_MS;
  const start = performance.now();
  let replaced = 0;
  await sample(0);
  for (let step = 1; step <= STEPS; step++) {
    await sleep(Math.max(0, start + (lastsMs * step) / STEPS - performance.now()));
    for (; replaced < Math.floor((patients * step) / STEPS / TURNOVER); replaced++) {
      const bed = replaced * TURNOVER;
      await client.encounters.dischargeEncounter({ encounterId: stays[bed] as string });
      await admit(client, bed, patients + replaced);
    }
    await chartSets(client, patients + Math.floor((SETS_AN_HOUR * patients * step) / STEPS) - setsCharted);
    if (step % (STEPS / MEMORY_SAMPLES) === 0) await sample(step);
  }
  // A page that had stopped following would not have grown either.
  await client.encounters.admitEncounter({ encounterId: "last", wardId: wardOf(0) });
  await timeOf(page, ".counts", `${patients + 1} patients`);
  const seconds = Math.round((performance.now() - start) / SECOND_MS);
  console.log(`${setsCharted - patients} sets and ${replaced} changes of patient, in ${seconds} s:`);
  console.table(samples);
}

async function timeOpenings(browser: Browser, origin: string): Promise<void> {
  const timesMs = new Map<string, number[]>();
  const note = (what: string, ms: number): void => void timesMs.set(what, [...(timesMs.get(what) ?? []), ms]);
  for (let run = 0; run < options.opens; run++) {
    const board = await open(browser, origin);
    note("First rows", await timeOf(board, ".board tbody tr"));
    note(`All ${patients} patients`, await timeOfAll(board));
    note("A search's answer", await search(board, patients - 1 - run));
    await board.close();

    const hospital = await open(browser, `${origin}#view=hospital`);
    note("The whole hospital", await timeOf(hospital, ".ward-card"));
    await hospital.close();

    const ward = await open(browser, `${origin}#ward=${wardOf(run)}`);
    note("One ward", await timeOf(ward, ".board tbody tr"));
    await ward.close();
  }
  for (const [what, all] of timesMs)
    console.log(`${what}: median ${Math.round(median(all))} ms, of ${all.map(Math.round).join(", ")}`);
}

async function measure(client: WardwatchClient, browser: Browser, origin: string): Promise<void> {
  await timeAll([...stays], IN_FLIGHT, (_, bed) => admit(client, bed, bed));
  while (setsCharted < patients) await chartSets(client, Math.min(BEDS_PER_WARD, patients - setsCharted));

  await timeOpenings(browser, origin);
  const page = await open(browser, origin);
  await timeOfAll(page);
  await followAnHour(client, page);
}

const browser = await chromium.launch({ executablePath: options.chromium, args: ["--disable-gpu"] });
const rig = await startRig();
try {
  await rig.stage(async (stage) => {
    const { port, httpPort } = await stage.startService();
    const client = connect({ address: `127.0.0.1:${port}` });
    await measure(client, browser, `http://127.0.0.1:${httpPort}/`).finally(() => client.close());
  });
} finally {
  await browser.close();
  await rig.stop();
}
