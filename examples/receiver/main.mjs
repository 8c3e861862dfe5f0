// Receives Wardwatch's pages, and lets each recipient accept and acknowledge. See docs/destinations.md.
// Where this prints a link, a real receiver would send it to the person's phone.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Webhook } from "standardwebhooks";

const { PAGER_SECRET, PAGER_KEY, PORT = 9000, WARDWATCH_URL = "http://127.0.0.1:8080" } = process.env;
if (!PAGER_SECRET || !PAGER_KEY)
  throw new Error("set PAGER_SECRET, and PAGER_KEY to a key with the role pager");

const MAX_BODY_LENGTH = 1_000_000;
const ANSWERS = new Map([
  ["accept", "AcceptAlert"],
  ["acknowledge", "AcknowledgeAlert"],
]);
const webhook = new Webhook(PAGER_SECRET);
// A real receiver would store both of these, and let them expire.
const seenIds = new Set();
const links = new Map();

async function receive(request) {
  let body = "";
  for await (const chunk of request.setEncoding("utf8")) {
    body += chunk;
    if (body.length > MAX_BODY_LENGTH) return [413, "Too large"];
  }
  let message;
  try {
    message = webhook.verify(body, request.headers);
  } catch {
    // This is a 401 and not a 400, so that Wardwatch keeps the page until the secret is put right.
    return [401, "Wrong signature"];
  }
  if (!seenIds.has(request.headers["webhook-id"])) show(message);
  seenIds.add(request.headers["webhook-id"]);
  return [200, "Received"];
}

function show({ event, recipients }) {
  const { alert, notify, kind } = event;
  const text = `Ward ${alert.wardId}, bed ${alert.bed ?? "unknown"}: ${alert.message}`;
  if (!notify) {
    const by = alert.closed ?? alert.acknowledged ?? alert.accepted;
    const what = kind.replace("ALERT_EVENT_KIND_", "").toLowerCase();
    return console.log(`${what}${by?.actorName ? ` (${by.actorName})` : ""}: ${text}`);
  }
  console.log(`PAGE ${text}`);
  if (recipients.length === 0 || alert.recipientsIncomplete) console.log("  for the ward's own staff");
  for (const person of recipients) {
    const token = randomUUID();
    links.set(token, { event, person, text });
    // A provisional alert cannot be answered.
    const link = alert.provisional ? "" : `http://127.0.0.1:${server.address().port}/page/${token}`;
    console.log(`  for ${person.name} (${person.contact ?? "no contact"}) ${link}`);
  }
}

async function answer(method, { event: { alert, companions }, person }) {
  const response = await fetch(`${WARDWATCH_URL}/wardwatch.v1.ScoringService/${method}`, {
    method: "POST",
    headers: { authorization: `Bearer ${PAGER_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({
      alertId: alert.id,
      version: alert.version,
      companions,
      onBehalfOf: person.personId,
    }),
    signal: AbortSignal.timeout(10_000),
  });
  return response.ok ? [200, "Done"] : [response.status, (await response.json()).message];
}

async function handle(request) {
  if (request.url === "/hook") return receive(request);
  const [, token, action] = /^\/page\/([\w-]+)(?:\/(\w+))?$/.exec(request.url) ?? [];
  const link = links.get(token);
  if (!link) return [404, "Not found"];
  const isAnswer = request.method === "POST" && ANSWERS.has(action);
  const [status, said] = isAnswer ? await answer(ANSWERS.get(action), link) : [200, link.text];
  const buttons = [...ANSWERS.keys()].map(
    (name) => `<button formaction="/page/${token}/${name}">${name}</button>`,
  );
  return [status, said, `<form method="post">${buttons.join(" ")}</form>`];
}

const server = createServer(async (request, response) => {
  const [status, text, form = ""] = await handle(request).catch((error) => [502, error.message]);
  const escaped = String(text).replace(/[<&]/g, (character) => `&#${character.charCodeAt(0)};`);
  response
    .writeHead(status, { "content-type": "text/html; charset=utf-8" })
    .end(`<p>${escaped}</p>${form}\n`);
});
server.listen(PORT, "127.0.0.1", () => console.log(`Listening on port ${server.address().port}`));
