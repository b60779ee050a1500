export { readArchive, writeArchive } from "./archive.ts";
export { BackupDamaged, type BackupManifest, type BackupSummary, formatVersion, newBackupKey } from "./format.ts";
export { type OpenedBackup, readBackup } from "./read.ts";
export { readStoredObject, type StoredObject, secretWithout } from "./stored-objects.ts";
export { folderTarget } from "./targets/folder.ts";
export { locationOf, openTarget, type S3Access } from "./targets/open.ts";
export { type BackupTarget, TargetError } from "./targets/target.ts";
export { BackupWriter } from "./write.ts";
