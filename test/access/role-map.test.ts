import fc from "fast-check";
import { expect, test } from "vitest";
import {
  actingFor,
  callerOfPerson,
  callerWith,
  hasRoleOn,
  maySeeWard,
  ROLES,
} from "../../src/api/access/caller.js";
import { parseRoleMap, readRoleMap } from "../../src/api/access/role-map-file.js";
import { roleMapFile } from "./fixtures.js";

const MAP = `
claims:
  id: oid
  groups: [groups, resource_access.wardwatch.roles]
  wards: https://hospital.test/wards
groups:
  Ward 7B Nurses: { role: clinician, wards: [7b, 07] }
  ICU Observers: { role: read, wards: icu }
  Wardwatch.Admin: { role: admin, wards: all }
  Doctors: { role: clinician }
  Staff of 9: { wards: [9] }
`;

function grantsFor(claims: Record<string, unknown>) {
  const map = parseRoleMap(MAP);
  return map
    .grantsOf(map.personIn(claims, "id"))
    .map(({ role, wards = ["every ward"] }) => `${role} on ${wards}`);
}

test.each([
  [{}, []],
  [{ groups: [] }, []],
  [{ groups: ["admin", "Ward 7B", "ward 7b nurses", "constructor", 7], resource_access: null }, []],
  [{ groups: "Ward 7B Nurses" }, ["clinician on 7b,07"]],
  [{ resource_access: { wardwatch: { roles: ["Wardwatch.Admin"] } } }, ["admin on every ward"]],
  [{ groups: ["Doctors"] }, []],
  [{ groups: ["Staff of 9"] }, []],
  [{ groups: ["Doctors", "ICU Observers"] }, ["read on icu"]],
  [{ groups: ["Doctors", "Staff of 9"], "https://hospital.test/wards": ["10"] }, ["clinician on 10,9"]],
  [{ groups: ["ICU Observers", "Staff of 9"], "https://hospital.test/wards": "*" }, ["read on icu"]],
])("the claims %j give %j", (claims, grants) => {
  expect(grantsFor(claims)).toEqual(grants);
});

test("a person's id is the one value of its claim, and their name falls back to it", () => {
  const map = parseRoleMap(MAP);
  const ids = ["a1", 1234, ["a1"], ["a1", "a2"], "", "a\n1", undefined].map((oid) =>
    map.idIn({ sub: "opaque", oid }),
  );
  expect(ids).toEqual(["a1", "1234", "a1", undefined, undefined, undefined, undefined]);
  expect([map.personIn({ name: "Ada" }, "a1").name, map.personIn({}, "a1").name]).toEqual(["Ada", "a1"]);
});

test("in any call, a person has a role on a ward only if one grant gives both, and has the needed role wherever one does", () => {
  const WARDS = ["a", "b", "c"];
  const role = fc.constantFrom(...ROLES);
  const wards = fc.option(fc.subarray(WARDS, { minLength: 1 }), { nil: undefined });
  const property = fc.property(
    fc.array(fc.record({ role, wards }), { minLength: 1, maxLength: 4 }),
    fc.array(role, { maxLength: 2 }),
    (grants, needed) => {
      const caller = actingFor(callerOfPerson({ id: "id", name: "name" }, grants), {
        role: needed.length > 0 ? needed : "any",
      });
      for (const ward of [...WARDS, "another"]) {
        const given = callerWith(
          "",
          grants.filter((grant) => grant.wards?.includes(ward) ?? true).map((grant) => grant.role),
        ).roles;
        for (const each of ROLES) expect(hasRoleOn(caller, each, ward)).toBe(given.has(each));
        const held = maySeeWard(caller, ward) ? [...caller.roles] : [];
        expect([...given]).toEqual(expect.arrayContaining(held));
        if (needed.length === 1) expect(held.includes(needed[0]!)).toBe(given.has(needed[0]!));
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["", /groups: list the provider's groups here/],
  ["groups:\n  Nurses: { role: nurse, wards: a }", /groups.Nurses.role: give one of .* \(line 2\)/],
  ["groups:\n  Nurses: { role: read, wards: [all] }", /write "wards: all" with no list/],
  ["groups:\n  Nurses: clinician", /groups.Nurses: give \{ role: ROLE.* \(line 2\)/],
  ["groups:\n  Nurses: { role: clinician }", /groups.Nurses: give its wards, or "wards: all" \(line 2\)/],
  ["groups:\n  Nurses:\n    role: read\n    wards: []", /wards: the list is empty \(line 4\)/],
  ["groups:\n  Nurses:\n    role: read\n    wards:", /wards.0: give a name of/],
  ["groups:\n  Nurses:\n    role: read\n    wards: 7a, 7b", /write several wards as a list/],
  ["groups:\n  Nurses:\n    role: read\n    ward: a", /groups.Nurses.ward: Unrecognized key.* \(line 4\)/],
  ["groups:\n  A: { role: read, wards: a }\n  A: { role: admin, wards: a }", /must be unique at line 3/],
])("the file %j is refused", (text, message) => {
  expect(() => parseRoleMap(text)).toThrow(message);
});

test("a file saved on Windows reads the same, and one that is not UTF-8 is refused", async () => {
  expect(await readRoleMap(roleMapFile(`\ufeff${MAP.replaceAll("\n", "\r\n")}`))).toEqual(parseRoleMap(MAP));
  await expect(readRoleMap(roleMapFile(Buffer.from(MAP, "utf16le")))).rejects.toThrow(
    /^WARDWATCH_ROLE_MAP.*not UTF-8/,
  );
});
