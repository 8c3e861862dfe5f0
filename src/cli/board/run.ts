import {
  type BoardEntry,
  BoardOrder,
  type BoardUpdate,
  type ConnectionUpdate,
  type ListBoardResponse,
  type WardwatchClient,
} from "../../client/index.js";
import { enumValue } from "../api-messages.js";
import { collect, paged, withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import type { ServiceFlags } from "../flags.js";
import { printRows, tableRenderer } from "../output.js";
import { counted, note, printable, printableJson, styled, untilInterrupted, write } from "../terminal.js";
import { localTime } from "../times.js";
import { describeUnknownWards, warnOfUnknownWards } from "../wards.js";
import { ALARM, describeConnection } from "../watch/view.js";
import { boardListing, entryJson, NO_PATIENTS, worstFirst } from "./view.js";

const REDRAW_MS = 1000;
/** Clears the screen, and cuts long lines instead of wrapping them, so that the worst patients stay in view. */
const onScreen = (text: string): string => `\x1b[H\x1b[J\x1b[?7l${text}\x1b[?7h`;

interface BoardFlags extends ServiceFlags {
  readonly ward?: string[];
  readonly order?: string;
  readonly limit?: number;
  readonly watch?: boolean;
}

function describeUnassigned(count: number): string {
  return `${counted(count, "patient")} on the ward "unassigned", whose alerts reach no ward.`;
}

export function board(flags: BoardFlags): Promise<void> {
  if (flags.watch && flags.format === "csv")
    throw new CommandError("--watch prints a table or JSON", EXIT.usage);
  return withClient(flags, (client) =>
    flags.watch ? untilInterrupted((signal) => watchBoard(client, flags, signal)) : listBoard(client, flags),
  );
}

async function listBoard(client: WardwatchClient, flags: BoardFlags): Promise<void> {
  const { encounters, scoring } = client;
  const filter = { wardIds: flags.ward, order: enumValue(BoardOrder, flags.order ?? "unspecified") };
  let unassigned = 0;
  const entriesOf = (page: ListBoardResponse): BoardEntry[] => {
    unassigned = page.unassigned;
    return page.entries;
  };
  const entries = await collect(
    paged((paging) => encounters.listBoard({ ...filter, ...paging }), entriesOf, flags.limit),
  );
  const unknown = await describeUnknownWards(client, flags.ward);
  if (unknown && entries.length === 0) throw new CommandError(unknown);
  // A program needs the same columns whoever is on the board.
  const definitions = flags.format === "csv" ? (await scoring.listScoreDefinitions({})).definitions : [];
  await printRows(flags.format, boardListing(entries, definitions), entries);
  if (unassigned > 0) note(describeUnassigned(unassigned));
  if (unknown) throw new CommandError(unknown);
}

interface Screen {
  connection?: ConnectionUpdate;
  board?: Extract<BoardUpdate, { type: "board" }>;
  unknownWards?: string | undefined;
}

async function watchBoard(client: WardwatchClient, flags: BoardFlags, signal: AbortSignal): Promise<void> {
  const screen: Screen = {};
  const isLive = flags.format === "table" && process.stdout.isTTY;
  const redraw = (): boolean =>
    process.stdout.write(onScreen(draw(screen, flags.limit ?? process.stdout.rows - 5)));
  const timer = isLive ? setInterval(redraw, REDRAW_MS) : undefined;
  if (flags.format === "json") void warnOfUnknownWards(client, flags.ward, signal);
  try {
    for await (const update of client.watchBoard({ wardIds: flags.ward }, { signal })) {
      const isFirstBoard = screen.board === undefined;
      if (update.type === "board") screen.board = update;
      else screen.connection = update;
      if (update.type === "board" && flags.format === "table" && (isFirstBoard || screen.unknownWards))
        screen.unknownWards = await describeUnknownWards(client, flags.ward).catch(() => screen.unknownWards);
      if (flags.format === "json") await write(`${printableJson(jsonOfUpdate(update, flags.limit))}\n`);
      else if (!isLive) await write(`${draw(screen, flags.limit)}\n`);
    }
  } finally {
    clearInterval(timer);
  }
}

function worstOf(entries: readonly BoardEntry[], limit = Infinity): BoardEntry[] {
  return entries.toSorted(worstFirst).slice(0, Math.max(1, limit));
}

function jsonOfUpdate(update: BoardUpdate, limit: number | undefined): object {
  if (update.type === "connection")
    return { ...update, error: update.state === "lost" ? update.error.rawMessage : undefined };
  return {
    type: "board",
    entries: worstOf(update.entries, limit).map(entryJson),
    unassigned: update.unassigned,
    silentFeeds: update.silentFeeds,
  };
}

function draw({ connection, board, unknownWards }: Screen, limit: number | undefined): string {
  const status = `${localTime(Date.now())}  ${connection ? describeConnection(connection) : "Connecting."}`;
  const heading = `${styled(connection?.state === "connected" ? "green" : ALARM, printable(status))}\n`;
  if (board === undefined) return heading;
  const shown = worstOf(board.entries, limit);
  const hidden = board.entries.length - shown.length;
  return [
    heading,
    unknownWards ? `${styled(ALARM, printable(`Warning: ${unknownWards}`))}\n` : "",
    ...board.silentFeeds.map(
      (source) => `${styled(ALARM, printable(`Nothing is arriving from ${source}.`))}\n`,
    ),
    tableRenderer(boardListing(shown)).page(shown) || (unknownWards ? "" : `${NO_PATIENTS}\n`),
    hidden > 0 ? `And ${hidden} more.\n` : "",
    board.unassigned > 0 ? `${describeUnassigned(board.unassigned)}\n` : "",
  ].join("");
}
