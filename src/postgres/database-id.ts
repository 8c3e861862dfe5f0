import type { Database } from "./database.js";

const READ = `
  SELECT system_identifier || '-' || oid AS id FROM pg_control_system(), pg_database WHERE datname = current_database()`;

/** A standby has the same id as its primary. A database that was made from a dump has an id of its own. */
export async function readDatabaseId(database: Database): Promise<string> {
  const [row] = await database.query<{ id: string }>(READ);
  return (row as { id: string }).id;
}
