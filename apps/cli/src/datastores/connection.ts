import type { DatastoreConnection } from "@airfield/domain";
import { type Command, Option } from "commander";
import { connect, leaf, print, readText, repeated, wholeNumber } from "../frame/index.ts";
import { warnAbout } from "./datastores.ts";

const files = [
  { field: "caCertificate", flag: "--ca", help: "the CA that verifies the members" },
  { field: "adminCertificate", flag: "--admin-cert", help: "the certificate of a user with the root role" },
  { field: "adminKey", flag: "--admin-key", help: "its key" },
  { field: "signerCertificate", flag: "--signer-cert", help: "a CA that the store trusts for clients" },
  { field: "signerKey", flag: "--signer-key", help: "its key, which signs the tenants' certificates" },
] as const;

function withConnection(command: Command, mandatory: boolean): Command {
  const endpoint = new Option("--endpoint <url>", "https://HOST:PORT of a member; repeat for each").argParser(repeated);
  const options = [endpoint, ...files.map(({ flag, help }) => new Option(`${flag} <file>`, help))];
  for (const option of options) command.addOption(option.makeOptionMandatory(mandatory));
  return command;
}

async function readConnection(command: Command): Promise<Partial<DatastoreConnection>> {
  const connection: Partial<DatastoreConnection> = { endpoints: command.getOptionValue("endpoint") };
  for (const { field, flag } of files) {
    const path: string | undefined = command.getOptionValue(new Option(flag).attributeName());
    if (path !== undefined) connection[field] = await readText(flag, path);
  }
  return connection;
}

export function addConnectionCommands(parent: Command): void {
  const add = leaf(parent, "add <name>", "Add an etcd, after proving it with a probe tenant", [
    "airfield admin datastore add east --endpoint https://etcd.example.test:2379 --ca ca.crt --admin-cert root.crt --admin-key root.key --signer-cert clients.crt --signer-key clients.key",
  ]);
  withConnection(add, true)
    .option("--region <name>", "only this region's clusters use it (default: any region's)")
    .option("--max-tenants <count>", "how many clusters it takes (default: no limit)", wholeNumber)
    .action(
      async (name: string, { maxTenants, region }: { maxTenants?: number; region?: string }, command: Command) => {
        // Every flag is mandatory here.
        const connection = (await readConnection(command)) as DatastoreConnection;
        const store = await (await connect()).api.admin.datastores.add.mutate({
          name,
          maxTenants,
          region,
          ...connection,
        });
        await print(command, store, () => `Added datastore ${name}. A probe tenant was made, confined and removed.`);
        warnAbout(store);
      },
    );

  const credentials = leaf(parent, "credentials <name>", "Replace endpoints, CA, admin certificate or signer", [
    "airfield admin datastore credentials east --admin-cert root.crt --admin-key root.key",
  ]);
  withConnection(credentials, false)
    .option("--replaced", "accept an etcd that does not hold the datastore's data")
    .action(async (datastore: string, { replaced }: { replaced?: boolean }, command: Command) => {
      const input = { datastore, replaced, ...(await readConnection(command)) };
      const store = await (await connect()).api.admin.datastores.replaceCredentials.mutate(input);
      await print(command, store, () => `Datastore ${store.name} uses the new credentials.`);
      warnAbout(store);
    });
}
