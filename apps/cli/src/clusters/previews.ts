import type { Command } from "commander";
import { confirm, progress, withYes } from "../frame/index.ts";
import { withDryRun } from "./plan.ts";

export interface Previewing {
  dryRun?: boolean;
  previewDigest?: string;
}

export function withPreview(command: Command): Command {
  return withYes(withDryRun(command)).option(
    "--preview-digest <digest>",
    "do exactly what that dry run showed, or nothing",
  );
}

/**
 * Sends a change. At a terminal it is previewed first, and then made exactly as previewed. If `toConfirm` gives a text
 * for that preview, the person is shown it and asked.
 */
export async function sendPreviewed<Result extends { previewDigest: string | null }>(
  command: Command,
  send: (previewing: Previewing) => Promise<Result>,
  toConfirm: (preview: Result) => string | undefined,
): Promise<Result> {
  const { dryRun, previewDigest, yes } = command.opts<Previewing & { yes?: boolean }>();
  if (dryRun || previewDigest !== undefined || yes || !process.stdin.isTTY) return send({ dryRun, previewDigest });
  const preview = await send({ dryRun: true });
  const shown = toConfirm(preview);
  if (shown !== undefined) {
    progress(shown);
    await confirm(command, "Make this change?");
  }
  return send({ previewDigest: preview.previewDigest ?? undefined });
}

export function withDigestHint(summary: string, { previewDigest }: { previewDigest: string | null }): string {
  return `${summary}\nTo do exactly this, replace --dry-run with --preview-digest ${previewDigest}`;
}
