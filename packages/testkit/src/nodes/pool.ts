import { ForksPoolWorker, type PoolOptions, type PoolRunnerInitializer } from "vitest/node";
import { confinementObstacle } from "./confinement.ts";

const name = "own-network";

class OwnNetworkWorker extends ForksPoolWorker {
  override readonly name = name;

  override start(): Promise<void> {
    if (confinementObstacle() !== undefined) return super.start();
    // Vitest forks `process.execPath`, at once, and has no option for another program.
    const node = process.execPath;
    this.execArgv = ["--net", "--", node, ...this.execArgv];
    process.execPath = "unshare";
    try {
      return super.start();
    } finally {
      process.execPath = node;
    }
  }
}

/** Runs each test file in a network namespace of its own, which has no way to the machine's. */
export const ownNetworkPool: PoolRunnerInitializer = {
  name,
  createPoolWorker: (options: PoolOptions) => new OwnNetworkWorker(options),
};
