/** These are the results of checking a server, which a replica does before it starts and the doctor does on demand. */

/** "fail" means that data or alerts are at risk now. "warn" means that one more fault would put them at risk, or that the check could not tell. */
export type Status = "ok" | "warn" | "fail";

export interface Verdict {
  readonly status: Status;
  readonly found: string;
  /** This tells the operator what to do about it. */
  readonly change?: string;
  /** The fault may pass by itself and a replica can serve meanwhile, so it does not stop a start. */
  readonly temporary?: boolean;
}

export interface Finding extends Verdict {
  readonly check: string;
}

export type Checks<Server> = Readonly<Record<string, (server: Server) => Promise<Verdict>>>;

export function ok(found: string): Verdict {
  return { status: "ok", found };
}

export function warn(found: string, change: string): Verdict {
  return { status: "warn", found, change };
}

export function fail(found: string, change: string): Verdict {
  return { status: "fail", found, change };
}

/** Runs the checks in turn. One that throws is a finding too, and the rest still run. */
export async function runChecks<Server>(
  checks: Checks<Server>,
  server: Server,
  explain: (error: unknown) => Verdict,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [check, run] of Object.entries(checks))
    findings.push({ check, ...(await run(server).catch(explain)) });
  return findings;
}

/** A failure to connect to several addresses has a code and no message. */
export function causeOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return message || (code ?? "unknown cause");
}
