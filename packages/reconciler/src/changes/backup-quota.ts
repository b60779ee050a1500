import type { Repositories } from "@airfield/db";
import { type BackupQuotaView, backupLimitOf } from "@airfield/domain";
import type { TunableSettings } from "@airfield/settings";

export async function backupQuotaOf(
  { accounts, backups }: Repositories,
  settings: Pick<TunableSettings, "AIRFIELD_BACKUP_QUOTA">,
  organizationId: string,
): Promise<BackupQuotaView> {
  const { plan } = await accounts.get(organizationId);
  const bytes = await backups.bytesUnderQuota(organizationId);
  return { bytes, limitBytes: backupLimitOf(plan?.limits, settings.AIRFIELD_BACKUP_QUOTA) };
}
