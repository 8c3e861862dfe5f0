import { expect, test } from "vitest";
import { namesOf } from "../../src/client/display/people.js";

test("names that have commas in them are listed so that each person stands apart", () => {
  const listed = (...names) => namesOf(names.map((name) => ({ name })));
  expect(listed("Kim Wu", "Rina Patel")).toBe("Kim Wu, Rina Patel");
  expect(listed("Kim Wu", "Patel, Rina")).toBe("Kim Wu; Patel, Rina");
});
