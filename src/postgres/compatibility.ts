import { canServe, ReleaseTooOld } from "../engine/release.js";
import type { CompatibilityCheck } from "../engine/store.js";
import type { Database } from "./database.js";
import type { RowDecoder } from "./decoding/row-decoder.js";
import { knownMigrations, selectAppliedMigrations } from "./migrate.js";

const READ_OLDEST_RELEASES = `
  (SELECT 'the schema' AS subject, oldest_release AS release FROM schema_revisions ORDER BY migration DESC LIMIT 1)
  UNION ALL (SELECT 'policy revision ' || revision, oldest_release FROM policies ORDER BY revision DESC LIMIT 1)`;

export class PostgresCompatibility implements CompatibilityCheck {
  readonly #known = knownMigrations();
  #selectApplied: string | undefined;

  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
    private readonly migrate: () => Promise<void>,
  ) {}

  async check(): Promise<void> {
    const applied = await this.#readApplied();
    // An earlier release's backup has been restored under this replica.
    if (!this.#known.every((known) => applied.some(({ name }) => name === known))) await this.migrate();

    const statement = { name: "read oldest releases", text: READ_OLDEST_RELEASES };
    for (const { subject, release } of await this.database.query<{ subject: string; release: string }>(
      statement,
    ))
      if (!canServe(release)) throw new ReleaseTooOld(`${subject} needs ${release} or later`);
    await this.decoder.checkNewerDocument();
  }

  async #readApplied(): Promise<{ name: string }[]> {
    try {
      this.#selectApplied ??= await selectAppliedMigrations((text) => this.database.query(text));
      return await this.database.query(this.#selectApplied);
    } catch (error) {
      // A restore may have put the list in another schema.
      this.#selectApplied = undefined;
      throw error;
    }
  }
}
