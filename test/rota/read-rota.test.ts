import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readBeds } from "../../src/formats/rota/beds.js";
import { readLevel } from "../../src/formats/rota/cells.js";
import { readRotaFile } from "../../src/formats/rota/read-rota.js";
import { scratchFolder } from "../cli/run.js";

function read(content: string | Buffer, options = {}) {
  const path = join(scratchFolder(), "rota.csv");
  writeFileSync(path, content);
  return readRotaFile(path, { timezone: "Europe/London", now: Date.UTC(2026, 11, 30), ...options });
}

const shown = (at: number) => new Date(at).toISOString().slice(0, 16);
const linesOf = ({ shifts }) => shifts.map((each) => `${each.name} ${shown(each.from)} ${shown(each.until)}`);
const problemsOf = ({ unreadable }) => unreadable.map(({ line, problem }) => `${line}: ${problem.message}`);
const oneShift = (date: string, start: string, end: string, options = {}) =>
  read(`name,role,ward,date,start,end\nA,RN,7b,${date},${start},${end}\n`, options);

test("a rota as a spreadsheet saves it gives the shifts of a clean one", async () => {
  const clean = await read(
    "person_id,name,level,ward,beds,contact,starts_at,ends_at\n" +
      "017,Zoë Hart,nurse,7b,1-3,+44 20,2027-01-12T07:30:00Z,2027-01-12T20:00:00Z\n" +
      "018,Ada Oke,doctor,7b,,2041,2027-01-12T19:30:00Z,2027-01-13T08:00:00Z\n" +
      "019,Bo Li,nurse-in-charge,7b,,,2027-01-13T16:00:00Z,2027-01-14T00:00:00Z\n",
  );
  const saved = [
    "Ward 7B rota;;;;;;;",
    "",
    "Staff No.;Forename;Surname;Job Title;Bed(s);Bleep;Date;Shift Times",
    "017;Zoë;Hart;RN;Beds 1 to 3;'+44 20;Tue 12/01/2027;7:30am – 8pm",
    "018;Ada;Oke;SHO;all;2041;;1930-0800",
    ";Vacant;;RN;;;;0730-2000",
    "020;Cy;Ng;HCA;;;;0730-2000",
    ";;;;;;;",
    "021;Di;Roe;RN;;;13/01/2027;A/L",
    "019;Bo;Li;Sister;;;13/01/2027;16.00 to 24:00",
    "Printed on Monday;;;;;;;",
  ].join("\r\n");
  const withoutLines = ({ shifts }) => shifts.map(({ line, ...shift }) => shift);
  expect(clean.shifts).toHaveLength(3);
  for (const [bytes, charset] of [
    [Buffer.from(`\ufeff${saved}`)],
    [Buffer.from(`\ufeff${saved.replaceAll(";", "\t")}`, "utf16le")],
    [Buffer.from(saved.replace("–", "\x96"), "latin1"), "windows-1252"],
  ] as const) {
    const file = await read(bytes, { wardIds: ["7b"], charset });
    expect(problemsOf(file)).toEqual([]);
    expect(withoutLines(file)).toEqual(withoutLines(clean));
    expect([...file.passedOver.values()]).toEqual([1, 1, 1, 1]);
  }
});

test.each([
  ["4 Jan 2027", "730", "2000", "2027-01-04T07:30 2027-01-04T20:00"],
  ["4-Jan", "8:00 PM", "8:00 AM", "2027-01-04T20:00 2027-01-05T08:00"],
  ["28 Dec", "noon", "midnight", "2026-12-28T12:00 2026-12-29T00:00"],
  ["46391", "0.3125", "0.833333", "2027-01-04T07:30 2027-01-04T20:00"],
  ["2027-01-04 00:00:00", "08:00:00", "08:00:00", "2027-01-04T08:00 2027-01-05T08:00"],
  ["", "2027-01-04 20:00", "8:00", "2027-01-04T20:00 2027-01-05T08:00"],
  ["2027-01-04", "20.00", "08.00", "2027-01-04T20:00 2027-01-05T08:00"],
  // The nights on which the clocks change are an hour shorter, and an hour longer.
  ["2027-03-27", "20:00", "08:00", "2027-03-27T20:00 2027-03-28T07:00"],
  ["2027-10-30", "20:00", "08:00", "2027-10-30T19:00 2027-10-31T08:00"],
  // Two shifts that meet at a time that is skipped still meet, and at one that comes twice they overlap.
  ["2027-03-27", "18:00", "01:30", "2027-03-27T18:00 2027-03-28T01:30"],
  ["2027-03-28", "01:30", "08:00", "2027-03-28T01:30 2027-03-28T07:00"],
  ["2027-10-30", "18:00", "01:30", "2027-10-30T17:00 2027-10-31T01:30"],
  ["2027-10-31", "01:30", "08:00", "2027-10-31T00:30 2027-10-31T08:00"],
])("%s from %s to %s", async (date, start, end, expected) => {
  expect(linesOf(await oneShift(date, start, end))).toEqual([`A ${expected}`]);
});

test.each([
  ["2027-01-04", "9", "5", /"9-5" could be am or pm/],
  ["2027-01-04", "7:30", "8", /could be am or pm/],
  ["2027-01-04", "25:00", "08:00", /the start "25:00" is not a time of day/],
  ["2027-01-04", "07:30", "", /the row has no end/],
  ["2027-02-30", "07:30", "20:00", /"2027-02-30" is not a real date/],
  ["", "07:30", "20:00", /the row has no date/],
])("%s from %s to %s is left out, with its cause", async (date, start, end, cause) => {
  const file = await oneShift(date, start, end);
  expect(file.shifts).toEqual([]);
  expect(problemsOf(file)).toEqual([expect.stringMatching(cause)]);
});

test("what only a flag can settle stops the file, and names the flag", async () => {
  await expect(oneShift("04/01/2027", "0730", "2000")).rejects.toThrow(
    /line 2: .*"04\/01\/2027".*--date-order/,
  );
  expect(linesOf(await oneShift("04/01/2027", "0730", "2000", { dateOrder: "mdy" }))[0]).toContain(
    "04-01T06:30",
  );
  await expect(oneShift("2027-01-04", "0730", "2000", { timezone: undefined })).rejects.toThrow(/--timezone/);
  await expect(read(Buffer.from("name,role,start\nZoë", "latin1"))).rejects.toThrow(/--charset/);
  await expect(read("name,role,ward\nA,RN,7b")).rejects.toThrow(/line 1 has no column for the start/);
});

test("numbers that a program has respelled are put right, or refused if digits are lost", async () => {
  const rows = ["417.0,ＲＮ,2.041E+03", "418,RN,4.47701E+11"].map((row) => `${row},7b,2027-01-04,0730-2000`);
  const file = await read(["id,role,phone,ward,date,time", ...rows].join("\n"));
  expect(file.shifts).toMatchObject([{ personId: "417", level: "nurse", contact: "2041" }]);
  expect(problemsOf(file)).toEqual([expect.stringMatching(/^3: the contact .* has lost digits/)]);
});

test("a row that names nobody whom a page could reach is an unfilled shift", async () => {
  const unfilled = [
    "VACANT SHIFT,",
    "Bank - TBC,",
    "Locum needed,2041",
    "No cover,",
    "Agency,",
    "Bank RN 2,",
  ];
  const filled = ["Locum,2041", "Jo Banks,", "Nia Cole (bank),", "Ann Gap,", "王芳,"];
  const rows = [...unfilled, ...filled].map((row) => `${row},RN,7b,2027-01-13,07:30-20:00`);
  const file = await read(["name,bleep,role,ward,date,shift", ...rows].join("\n"));
  expect(file.shifts.map(({ name, contact }) => `${name},${contact}`)).toEqual(filled);
  expect(file.passedOver.get("unfilled shifts")).toBe(unfilled.length);
});

test("a grid gives a shift for each code, under the dates of its own week", async () => {
  const grid = [
    "Name,Grade,Mon,Tue,Total",
    ",,04/01,05/01,",
    "A,Band 5,LD,Night,25",
    "B,Registrar,OFF,09:00-17:00,8",
    "C,Band 5,Z,T,0",
    "Total,,2,2,",
    "Name,Grade,18/01,19/01,Total",
    "A,Band 5,,n,12",
  ].join("\n");
  const shiftCodes = Object.entries({ LD: "07:30-20:00", N: "19:30-08:00", T: "off" });
  const file = await read(grid, { wardIds: ["7b"], shiftCodes, roles: [["band 5", "nurse"]] });
  expect(linesOf(file)).toEqual([
    "A 2027-01-04T07:30 2027-01-04T20:00",
    "A 2027-01-05T19:30 2027-01-06T08:00",
    "B 2027-01-05T09:00 2027-01-05T17:00",
    "A 2027-01-19T19:30 2027-01-20T08:00",
  ]);
  expect(problemsOf(file)).toEqual([expect.stringMatching(/^5: the shift "Z" has no hours.*--shift/)]);
  expect(file.days.get("7b")).toEqual({ first: Date.UTC(2027, 0, 4), last: Date.UTC(2027, 0, 19) });
});

test.each(
  Object.entries({
    nurse: ["RN", "R.N.", "Staff Nurse", "Reg Nurse", "Nurse Consultant"],
    "nurse-in-charge": ["Sister", "NIC", "Charge Nurse", "NURSE_IN_CHARGE", "Shift co-ordinator"],
    doctor: ["SHO", "FY1", "Med Reg", "Registrar", "ST4", "Consultant in charge"],
    "rapid-response": ["Outreach", "Outreach Sister", "CCOT", "rapid-response"],
    none: ["HCA", "Student Nurse"],
  }),
)("the roles of the level %s", (level, roles) => {
  expect(roles.map((role) => readLevel(role, new Map()))).toEqual(roles.map(() => level));
});

test.each([
  ["1-3, 9", ["1", "2", "3", "9"]],
  ["Bed 1 & Bed 2", ["1", "2"]],
  ["A1–A3", ["A1", "A2", "A3"]],
  ["4 5 SR1", ["4", "5", "SR1"]],
  ["12-1", ["12-1"]],
  ["01-Jun", { field: "beds" }],
  ["1-9999", { field: "beds" }],
])("the beds %s", (text, expected) => {
  expect(readBeds(text)).toMatchObject(expected);
});
