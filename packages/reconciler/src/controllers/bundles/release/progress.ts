import type { ClusterBundle, ReleaseRecord } from "@airfield/db";
import type { ReleaseAction, ReleaseProgress } from "@airfield/domain";

type Bundle = Pick<ClusterBundle, "attached" | "contentRevision" | "rolledBackTo">;
type Release = Pick<ReleaseRecord, "installedRevision" | "progress">;

function actionFor(
  { attached, contentRevision, rolledBackTo }: Bundle,
  installed: number | null,
): ReleaseAction | null {
  if (!attached) return installed === null ? null : "delete";
  if (installed === null) return "install";
  if (installed === contentRevision) return null;
  return rolledBackTo === null ? "upgrade" : "rollback";
}

function stillHolds(progress: ReleaseProgress, { attached, contentRevision }: Bundle): boolean {
  return progress.action === "delete" ? !attached : attached && progress.revision === contentRevision;
}

/** What is under way for the bundle in one cluster, or is to begin. It goes by what that cluster has installed. */
export function progressFor(bundle: Bundle, release: Release | undefined): ReleaseProgress | null {
  const { installedRevision = null, progress = null } = release ?? {};
  if (progress !== null && stillHolds(progress, bundle)) return progress;
  const action = actionFor(bundle, installedRevision);
  if (action === null) return null;
  const unfinishedInstall = progress !== null && (progress.action === "install" || progress.owesPostInstall);
  const owesPostInstall = unfinishedInstall && (action === "upgrade" || action === "rollback");
  return { revision: bundle.contentRevision, action, owesPostInstall, phase: "pre", done: [], attempt: null, made: [] };
}
