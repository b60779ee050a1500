import { readdirSync, readFileSync } from "node:fs";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum, type SqlQuery } from "@prisma/driver-adapter-utils";
import * as engineBindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import pg from "pg";

// `prisma migrate` needs a native engine that is downloaded outside npm, so the same engine is run as WebAssembly.
function loadEngine(): void {
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } });
  const binary = readFileSync(new URL("schema_engine_bg.wasm", import.meta.resolve("@prisma/schema-engine-wasm")));
  const imports = { "./schema_engine_bg.js": engineBindings as unknown as WebAssembly.ModuleImports };
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(binary), imports);
  (engineBindings as unknown as { __wbg_set_wasm(exports: WebAssembly.Exports): void }).__wbg_set_wasm(exports);
  (exports.__wbindgen_start as () => void)();
}

loadEngine();

const oid = { char: 18, text: 25, nameArray: 1003, textArray: 1009 };

interface AdapterInternals {
  performIO(query: SqlQuery): Promise<pg.QueryResult>;
}

/** The engine reads the catalogue, whose types "char" and name[] the driver adapter does not know. */
function catalogueAwareFactory(pool: pg.Pool): PrismaPg {
  const factory = new PrismaPg(pool);
  const connect = factory.connect.bind(factory);
  factory.connect = async () => {
    const adapter = await connect();
    const internals = adapter as unknown as AdapterInternals;
    const performIO = internals.performIO.bind(adapter);
    const queryRaw = adapter.queryRaw.bind(adapter);
    const charColumns = new WeakMap<SqlQuery, boolean[]>();
    internals.performIO = async (query) => {
      const result = await performIO(query);
      charColumns.set(
        query,
        result.fields.map((field) => field.dataTypeID === oid.char),
      );
      for (const field of result.fields) {
        if (field.dataTypeID === oid.char) field.dataTypeID = oid.text;
        if (field.dataTypeID === oid.nameArray) field.dataTypeID = oid.textArray;
      }
      return result;
    };
    adapter.queryRaw = async (query) => {
      const result = await queryRaw(query);
      const isChar = charColumns.get(query) ?? [];
      const columnTypes = result.columnTypes.map((type, index) => (isChar[index] ? ColumnTypeEnum.Character : type));
      return { ...result, columnTypes };
    };
    return adapter;
  };
  return factory;
}

/** The SQL that would bring the database to the Prisma schema, or undefined when they agree. */
export async function schemaDrift(databaseUrl: string): Promise<string | undefined> {
  const folder = new URL("schema/", import.meta.url);
  const files = readdirSync(folder).map((path) => ({ path, content: readFileSync(new URL(path, folder), "utf8") }));
  const pool = new pg.Pool({ connectionString: databaseUrl, max: 1 });
  try {
    const engine = await engineBindings.SchemaEngine.new(
      { datamodels: files.map(({ path, content }) => [path, content]) },
      () => {},
      bindMigrationAwareSqlAdapterFactory(catalogueAwareFactory(pool)),
    );
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files, configDir: "." },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: ["public._migrations"], externalEnums: [] },
    });
    return exitCode === 0 ? undefined : (stdout ?? "");
  } finally {
    await pool.end();
  }
}
