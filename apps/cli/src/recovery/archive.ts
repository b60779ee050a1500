import { createReadStream, existsSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Archive, ArchiveManifest } from "@airfield/domain";
import type { Command } from "commander";
import { environment } from "../environment.ts";
import {
  blamingInterruption,
  currentHome,
  details,
  interruption,
  leaf,
  print,
  progress,
  RefusedInput,
  refuseOrg,
  wholeNumber,
} from "../frame/index.ts";
import { welcome } from "../platform/lifecycle.ts";
import { readMasterKeyFile } from "./master-key.ts";

interface RestoreFlags {
  masterKey: string;
  newPorts?: boolean;
  revisionLeap?: number;
}

function summary({ createdAt, clusters }: ArchiveManifest, file: string): string {
  return details({ Archive: file, Taken: createdAt, Clusters: clusters });
}

function withMasterKey(command: Command): Command {
  return command.requiredOption("--master-key <file>", "a copy of keys/master.key; - is stdin");
}

async function openArchive<Result>(
  file: string,
  masterKey: string,
  use: (archive: Archive) => Promise<Result>,
): Promise<Result> {
  const [{ BackupDamaged, readArchive }, pki] = await Promise.all([
    import("@airfield/backup"),
    import("@airfield/pki"),
  ]);
  const name = JSON.stringify(file);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new RefusedInput(`file: ${name} is not a file.`);
  const held = pki.masterKeyLabels(masterKey);
  function unseal(sealed: string, context: string): string {
    const needed = pki.labelOfSealed(sealed);
    if (needed !== undefined && !held.includes(needed)) {
      const cause = `The archive is sealed with master key ${needed}, and this file has only ${held.join(" and ")}.`;
      throw new RefusedInput(`--master-key: ${cause} Give a copy that was made with or after the archive.`);
    }
    try {
      return pki.createKeyring(masterKey).unseal(sealed, context);
    } catch {
      throw new BackupDamaged("its header was altered, or it is the backup of one cluster");
    }
  }
  return readArchive(createReadStream(file, { highWaterMark: 2 ** 20 }), { unseal }, use).catch((error: unknown) => {
    if (!(error instanceof BackupDamaged)) throw error;
    throw new RefusedInput(`file: ${name} is not a whole archive: ${error.message}. Nothing was changed.`);
  });
}

async function backUp(file: string, _flags: object, command: Command): Promise<void> {
  refuseOrg(command, "For one cluster, use airfield backup create.");
  const path = resolve(file);
  if (existsSync(path)) throw new RefusedInput(`file: ${JSON.stringify(file)} exists. Choose a new name.`);
  const [{ folderTarget, TargetError, writeArchive }, { captureHome, homePath }, dir] = await Promise.all([
    import("@airfield/backup"),
    import("@airfield/local"),
    currentHome(),
  ]);
  const signal = interruption("Interrupted. No archive was written.");
  const result = await captureHome(dir, progress, signal, async (archive, sealer) => {
    const writer = writeArchive(sealer, archive);
    await folderTarget(dirname(path))
      .put(basename(path), writer)
      .catch((error: unknown) => {
        throw error instanceof TargetError ? new Error(`Could not write ${path}: ${error.cause}`) : error;
      });
    const { fileBytes, sha256 } = writer.result();
    return { file: path, ...archive.manifest, fileBytes, sha256 };
  }).catch(blamingInterruption(signal));
  await print(command, result, () => summary(result, path));
  progress(`It opens only with ${homePath(dir, "masterKey")}, which is not in it. Keep a copy of that elsewhere.`);
}

async function verify(file: string, flags: Pick<RestoreFlags, "masterKey">, command: Command): Promise<void> {
  const masterKey = await readMasterKeyFile("--master-key", flags.masterKey);
  const result = await openArchive(file, masterKey, async ({ manifest, pieces }) => {
    const files = new Set<string>();
    for await (const { name } of pieces) files.add(name);
    return { file: resolve(file), ...manifest, files: [...files] };
  });
  await print(command, result, () => `${summary(result, result.file)}\n\nIt is whole, and opens with this key.`);
}

async function restore(file: string, flags: RestoreFlags, command: Command): Promise<void> {
  refuseOrg(command, "For one cluster, use airfield backup restore.");
  const { newPorts = false, revisionLeap } = flags;
  const masterKey = await readMasterKeyFile("--master-key", flags.masterKey);
  const [{ restoreHome, up }, dir] = await Promise.all([import("@airfield/local"), currentHome()]);
  const signal = interruption("Interrupted before Airfield was ready.");
  const options = { dir, environment, report: progress, signal };
  await openArchive(file, masterKey, (archive) =>
    restoreHome(archive, { ...options, masterKey, newPorts, revisionLeap }),
  ).catch(blamingInterruption(signal));
  progress("The data is restored. Should the start fail, go on with airfield up.");
  const result = await up(options).catch(blamingInterruption(signal));
  progress("Access from before the backup is refused until it is confirmed. See: airfield admin access list");
  await print(command, result, () =>
    welcome(result, "The clusters are starting. See them with: airfield cluster list"),
  );
}

export function addArchiveCommands(parent: Command): void {
  leaf(parent, "backup <file>", "Write everything but the master key to one encrypted archive, while Airfield runs", [
    "airfield platform backup airfield.archive",
  ]).action(backUp);

  withMasterKey(
    leaf(parent, "verify <file>", "Check that an archive is whole and opens with a key", [
      "airfield platform verify airfield.archive --master-key master.key",
    ]),
  ).action(verify);

  withMasterKey(
    leaf(parent, "restore <file>", "Rebuild Airfield from an archive in an empty home, and start it", [
      "airfield platform restore airfield.archive --master-key master.key",
    ]),
  )
    .option("--new-ports", "take free ports in place of the archive's; nodes and kubeconfigs will not follow")
    .option("--revision-leap <writes>", "more than etcd took since the backup (default: 1,000 a second)", wholeNumber)
    .action(restore);
}
