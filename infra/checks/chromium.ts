import { step } from "../../bin/launcher/progress.mjs";
import { isRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { findProgram, isExecutable, runChecked } from "../../packages/local/src/toolchain/programs.js";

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
  const apt = findProgram(["apt-get"]);
  if (apt && isRoot()) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    await step("Installing Chromium", async () => {
      await runChecked("update apt's package lists", apt, ["update"], { env });
      await runChecked("install Chromium", apt, ["install", "--yes", "--no-install-recommends", "chromium"], { env });
    });
  }
  if (findChromium()) return;
  throw new Error(
    "The browser tests need Chromium. Install it (on Debian: sudo apt-get install chromium), " +
      "or set AIRFIELD_CHROMIUM to its path.",
  );
}
