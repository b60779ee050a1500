import { errorMessage } from "@airfield/domain";
import { installPrefix, kubernetesPrefix, pins } from "@airfield/local";
import { confinementObstacle, obstacleVariable } from "./confinement.ts";
import { ensureNodeTools } from "./tools.ts";

/** Fetches everything here, since the tests themselves have no way out. */
async function install(): Promise<undefined> {
  await ensureNodeTools();
  for (const version of pins.kubernetes.versions) await installPrefix(kubernetesPrefix(version), () => {});
  return undefined;
}

export default async function setUp(): Promise<void> {
  const obstacle = confinementObstacle() ?? (await install().catch(errorMessage));
  if (obstacle === undefined) return;
  process.env[obstacleVariable] = obstacle;
  console.warn(`The tests with real nodes cannot run on this machine. ${obstacle}`);
}
