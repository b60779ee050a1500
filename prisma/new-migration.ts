import { mkdirSync, writeFileSync } from "node:fs";
import { migrate } from "@airfield/db";
import pg from "pg";
import { schemaDrift } from "./schema-drift.ts";

const [name, serverUrl] = process.argv.slice(2);
if (name === undefined || serverUrl === undefined || !/^[a-z0-9_]+$/.test(name)) {
  console.error("Usage: node prisma/new-migration.ts snake_case_name postgres://URL-of-a-server-for-scratch-databases");
  process.exit(2);
}

const server = new pg.Client(serverUrl);
const scratch = `scratch_${process.pid}`;
await server.connect();
await server.query(`CREATE DATABASE ${scratch}`);
try {
  const scratchUrl = new URL(serverUrl);
  scratchUrl.pathname = scratch;
  await migrate(scratchUrl.href);
  const sql = await schemaDrift(scratchUrl.href);
  if (sql === undefined) {
    console.log("The migrations already match the schema.");
  } else {
    const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
    const folder = new URL(`migrations/${stamp}_${name}/`, import.meta.url);
    mkdirSync(folder);
    writeFileSync(new URL("migration.sql", folder), sql);
    console.log(`Wrote ${folder.pathname}migration.sql`);
  }
} finally {
  await server.query(`DROP DATABASE ${scratch} WITH (FORCE)`);
  await server.end();
}
