import { errorMessage, type VersionState } from "@airfield/domain";
import { installPrefix } from "./install.js";
import { isInstalled, kubernetesPrefix } from "./prefixes.js";

const retryAfterMs = 30_000;
const attempts = new Map<string, { state: VersionState; retryAt: number }>();

/** Says at once whether a version's binaries are there, and fetches them in the background when they are not. */
export function prepareKubernetes(version: string): VersionState {
  try {
    const prefix = kubernetesPrefix(version);
    if (isInstalled(prefix)) return { state: "ready" };
    const attempt = attempts.get(prefix.dir);
    if (attempt && Date.now() < attempt.retryAt) return attempt.state;
    attempts.set(prefix.dir, { state: { state: "fetching" }, retryAt: Number.POSITIVE_INFINITY });
    installPrefix(prefix, () => {}).then(
      () => attempts.delete(prefix.dir),
      (error: unknown) => attempts.set(prefix.dir, { state: failed(error), retryAt: Date.now() + retryAfterMs }),
    );
    return { state: "fetching" };
  } catch (error) {
    return failed(error);
  }
}

function failed(error: unknown): VersionState {
  return { state: "failed", cause: errorMessage(error) };
}
