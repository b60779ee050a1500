import { step } from "../../bin/launcher/progress.mjs";
import { isRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { findProgram, isExecutable, runChecked } from "../../packages/local/src/toolchain/programs.js";
import { withApt } from "../../packages/testkit/src/debian.ts";

const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium(): string | undefined {
  const chosen = process.env.AIRFIELD_CHROMIUM;
  if (!chosen) return findProgram(["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"]);
  if (isExecutable(chosen)) return chosen;
  throw new Error(`AIRFIELD_CHROMIUM: ${chosen} is not a program. Give Chromium's full path, or unset the variable.`);
}

export function chromiumLaunchOptions(): { executablePath: string | undefined; args: string[] } {
  return { executablePath: findChromium(), args };
}

export async function ensureChromium(): Promise<void> {
  if (findChromium()) return;
  if (findProgram(["apt-get"]) && isRoot()) {
    const install = ["install", "--yes", "--no-install-recommends", "chromium"];
    await step("Installing Chromium", () =>
      withApt("Chromium", async (apt, env) => void (await runChecked("install Chromium", apt, install, { env }))),
    );
  }
  if (findChromium()) return;
  throw new Error(
    "The browser tests need Chromium. Install it (on Debian: sudo apt-get install chromium), " +
      "or set AIRFIELD_CHROMIUM to its path.",
  );
}
