function message(time: string, type: string, ...segments: string[]): string {
  const header = `MSH|^~\\&|WARD|HOSPITAL|||20240301${time}+0000||${type}|${type}${time}|P|2.5`;
  return [header, ...segments, ""].join("\r");
}

function who(patient: string, visit: string, bed: string, born = ""): string[] {
  return [`PID|||${patient}||||${born}`, `PV1||I|${bed}${"|".repeat(16)}${visit}`];
}

/** `time` is HHMM on 1 March 2024, and `bed` is ward^room^bed. */
export function adt(
  time: string,
  event: string,
  patient: string,
  visit: string,
  bed: string,
  born = "",
): string {
  return message(time, `ADT^${event}`, `EVN||20240301${time}+0000`, ...who(patient, visit, bed, born));
}

export function pulse(time: string, value: number, { patient = "", visit = "", bed = "" }): string {
  const result = `OBX|1|NM|8867-4^Heart rate^LN||${value}|/min|||||F|||20240301${time}+0000`;
  return message(time, "ORU^R01", ...who(patient, visit, bed), "OBR|1", result);
}

/** Two patients have one bed in turn, and its monitor names neither. The messages are out of order. */
export const SHARED_BED = [
  pulse("1100", 135, { bed: "7b^^1" }),
  adt("0800", "A01", "P1", "V1", "7b^^1", "19500101"),
  pulse("0900", 95, { bed: "7b^^1" }),
  adt("1000", "A02", "P1", "V1", "7b^^2"),
  adt("1030", "A01", "P2", "V2", "7b^^1"),
  pulse("1130", 115, { patient: "P1" }),
  adt("1200", "A03", "P1", "V1", "7b^^2"),
].join("");
