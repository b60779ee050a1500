import { ensureEtcdCertificates, etcdConnection } from "@airfield/local";
import { createDatabase, openSql, type Sql } from "../database.ts";
import { freePort, removeFolder, scratchFolder } from "../scratch.ts";
import { type ApiOptions, startApi, type TestApi } from "./api.ts";

export type TestWeb = TestApi & { sql: Sql };

/** The API alone, on real Postgres and Valkey. With no worker, nothing needs its datastore to run. */
export async function startWeb(options: Pick<ApiOptions, "settings" | "logTo"> = {}): Promise<TestWeb> {
  const home = scratchFolder("web");
  const [database, port] = await Promise.all([createDatabase(), freePort(), ensureEtcdCertificates(home, new Date())]);
  const datastore = etcdConnection({ dir: home, port, peerPort: port });
  const web = await startApi({ ...options, home, databaseUrl: database.url, datastore });
  const { sql, end } = openSql(database.url);
  return {
    ...web,
    sql,
    async close() {
      await Promise.all([web.close(), end()]);
      await database.drop();
      removeFolder(home);
    },
  };
}
