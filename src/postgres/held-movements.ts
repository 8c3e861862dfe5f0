import type { HeldMovement, HeldMovementStore } from "../engine/directory/held-movements.js";
import type { Database } from "./database.js";
import type { RowDecoder } from "./decoding/row-decoder.js";
import { HELD_MOVEMENT } from "./documents/held-movement.js";

/** A replica that has died leaves its claim behind. This is longer than a living one waits for a commit. */
const CLAIM_LASTS = "interval '15 seconds'";

const HAS_ANY = "SELECT FROM held_movements WHERE numbers && $1 LIMIT 1";

const HOLD = `
  INSERT INTO held_movements (numbers, held) SELECT $1, $2 WHERE (SELECT count(*) FROM held_movements) < $3 RETURNING id`;

/** A claim that is dated in the future was made before the clock went back. */
const CLAIM_NEXT = `
  UPDATE held_movements SET claimed_at = now() WHERE id = (
    SELECT id FROM held_movements h
    WHERE id > $1 AND (claimed_at BETWEEN now() - ${CLAIM_LASTS} AND now() + ${CLAIM_LASTS}) IS NOT TRUE
      AND NOT EXISTS (SELECT FROM held_movements WHERE id < h.id AND numbers && h.numbers)
    ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
  RETURNING id, held::text AS content`;

export class PostgresHeldMovements implements HeldMovementStore {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async hasAny(numbers: readonly string[]): Promise<boolean> {
    return (await this.database.query({ name: "find held movements", text: HAS_ANY }, [numbers])).length > 0;
  }

  async hold(numbers: readonly string[], held: HeldMovement, limit: number): Promise<boolean> {
    const message = { ...held.message, content: held.message.content.toString("base64") };
    const rows = await this.database.query(HOLD, [
      numbers,
      HELD_MOVEMENT.encode({ ...held, message }),
      limit,
    ]);
    return rows.length > 0;
  }

  async claimNext(afterId: number): ReturnType<HeldMovementStore["claimNext"]> {
    const [row] = await this.database.query<{ id: number; content: string }>(CLAIM_NEXT, [afterId]);
    if (row === undefined) return undefined;
    const { id, content } = row;
    const held = this.decoder.decode(
      { table: "held_movements", key: [id], encounterId: null, content },
      HELD_MOVEMENT.decode,
    );
    if (held)
      return {
        ...held,
        id,
        message: { ...held.message, content: Buffer.from(held.message.content, "base64") },
      };
    // It can never be applied, and would hold up the patient's later movements.
    await this.decoder.save();
    await this.delete(id);
    return this.claimNext(id);
  }

  async putBack(id: number): Promise<void> {
    await this.database.query("UPDATE held_movements SET claimed_at = NULL WHERE id = $1", [id]);
  }

  async delete(id: number): Promise<void> {
    await this.database.query("DELETE FROM held_movements WHERE id = $1", [id]);
  }
}
