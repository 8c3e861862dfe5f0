import { UNASSIGNED_WARD } from "../encounter/encounter-record.js";
import type { KeyStore } from "../engine/access-store.js";
import type { Engine } from "../engine/engine.js";
import { wardsNamedBy } from "../policy/named-wards.js";
import { EVERY_WARD } from "../rota/shift.js";
import type { WardStore } from "./store.js";

export interface Ward {
  readonly wardId: string;
  readonly hasPatients: boolean;
}

/** Nobody declares a ward. It exists because the policy, a credential, the rota or a stay names it. */
export class Wards {
  constructor(
    private readonly engine: Engine,
    private readonly store: WardStore,
    private readonly keys: KeyStore,
    private readonly roleMapWardIds: readonly string[],
  ) {}

  /** `own` has the wards to which the caller is limited. Their credential names those, so each one exists. */
  async list(own: readonly string[] | undefined): Promise<Ward[]> {
    this.engine.availability.require();
    const occupied = new Set(await this.store.readOccupied(own));
    const wardIds = new Set(own ?? [...occupied, ...(await this.#readNamed())]);
    return [...wardIds].sort().map((wardId) => ({ wardId, hasPatients: occupied.has(wardId) }));
  }

  async #readNamed(): Promise<string[]> {
    const { policy, rota } = this.engine;
    const keys = (await this.keys.list()).filter(({ revokedAtMs }) => revokedAtMs === undefined);
    return [
      UNASSIGNED_WARD,
      ...wardsNamedBy(policy),
      ...keys.flatMap(({ wards = [] }) => wards),
      ...this.roleMapWardIds,
      ...[...rota.staffed, ...rota.shifts].map(({ wardId }) => wardId),
      ...(await this.store.readPast()),
    ].filter((wardId) => wardId !== "" && wardId !== EVERY_WARD);
  }
}
