import { z } from "zod";
import { required } from "./values.ts";

// The messages never quote the value, which holds a password.
function url(protocols: string[], example: string): z.ZodType<string, string> {
  const message = `Write it as ${example}, with special characters in the password percent-encoded.`;
  return required.trim().refine((text) => protocols.includes(URL.parse(text)?.protocol ?? ""), message);
}

export const connectionSettings = {
  AIRFIELD_DATABASE_URL: url(["postgres:", "postgresql:"], "postgresql://USER:PASSWORD@HOST:PORT/DATABASE").describe(
    "Postgres; required",
  ),
  AIRFIELD_DATABASE_CA_FILE: z.string().optional().describe("A private CA for Postgres"),
  AIRFIELD_VALKEY_URL: url(["redis:", "rediss:"], "rediss://:PASSWORD@HOST:PORT, or redis:// without TLS").describe(
    "Valkey; required",
  ),
  AIRFIELD_VALKEY_CA_FILE: z.string().optional().describe("A private CA for Valkey"),
};

type Connections = z.infer<z.ZodObject<typeof connectionSettings>>;

function withParameters(text: string, parameters: Record<string, string>): string {
  const address = new URL(text);
  for (const [name, value] of Object.entries(parameters)) address.searchParams.set(name, value);
  return address.href;
}

/** Writes each CA's file into its URL, so that no connection can be opened without it. */
export function withAuthorities<Settings extends Connections>(settings: Settings, context: z.RefinementCtx): Settings {
  const { AIRFIELD_DATABASE_CA_FILE: databaseCa, AIRFIELD_VALKEY_CA_FILE: valkeyCa } = settings;
  let { AIRFIELD_DATABASE_URL: database, AIRFIELD_VALKEY_URL: valkey } = settings;
  const refuse = (field: keyof Connections, message: string): void =>
    context.addIssue({ code: "custom", path: [field], message });
  if (databaseCa !== undefined) {
    if (new URL(database).searchParams.get("sslmode") === "disable") {
      refuse("AIRFIELD_DATABASE_URL", "It turns TLS off, and AIRFIELD_DATABASE_CA_FILE is set. Remove sslmode.");
    }
    database = withParameters(database, { sslmode: "verify-full", sslrootcert: databaseCa });
  }
  if (valkeyCa !== undefined) {
    if (new URL(valkey).protocol !== "rediss:") {
      refuse("AIRFIELD_VALKEY_URL", "redis:// has no TLS, and AIRFIELD_VALKEY_CA_FILE is set. Use rediss://.");
    }
    valkey = withParameters(valkey, { cafile: valkeyCa });
  }
  return { ...settings, AIRFIELD_DATABASE_URL: database, AIRFIELD_VALKEY_URL: valkey };
}
