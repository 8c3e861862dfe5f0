import type { SignInSettings } from "../api/access/sign-in/settings.js";
import { HospitalSignIn } from "../api/access/sign-in/sign-in.js";
import type { Context } from "../engine/context.js";
import type { Database } from "../postgres/database.js";
import { PostgresKeys } from "../postgres/keys.js";
import { PostgresSignIns } from "../postgres/sign-ins.js";

/** Returns undefined if hospital sign-in is not set up. */
export async function startSignIn(
  settings: SignInSettings | undefined,
  database: Database,
  { realClock, log }: Context,
): Promise<HospitalSignIn | undefined> {
  if (settings === undefined) return undefined;
  const stores = { store: new PostgresSignIns(database), keys: new PostgresKeys(database) };
  const signIn = new HospitalSignIn({ settings, ...stores, clock: () => Math.round(realClock()), log });
  await signIn.start();
  return signIn;
}
