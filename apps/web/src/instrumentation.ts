/** Next runs this before it serves anything, so the first request finds the API loaded. */
export async function register(): Promise<void> {
  // biome-ignore lint/style/noProcessEnv: a constant that the bundler replaces, to keep Node code out of its edge build
  if (process.env.NEXT_RUNTIME === "nodejs") await (await import("@/server/start.ts")).start();
}
