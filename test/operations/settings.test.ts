import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";

test("the docs' table of settings has every flag of serve, and no other", () => {
  const docs = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
  const firstCells = [...docs.matchAll(/^\| (`--[^|]+)\|/gm)].map(([, cell]) => cell).join();
  const serve = createProgram().commands.find((command) => command.name() === "serve")!;
  expect(firstCells.match(/--[a-z-]+/g)?.sort()).toEqual(serve.options.map(({ long }) => long).sort());
});
