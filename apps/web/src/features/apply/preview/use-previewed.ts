"use client";

import { type ChangedBundle, refuseField, sameJson } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { toast } from "sonner";
import { describeError, fieldError, issuesOf } from "@/api/errors.ts";

/** What the reader of a preview may decide. */
export interface Choices {
  replace?: string[];
  deleteClaims?: boolean;
}

/** What a dry run answers, for a bundle or an entry of the catalogue. */
export type Preview = Pick<ChangedBundle, "previews" | "consequences" | "warnings" | "previewDigest" | "clustersLost">;

export interface PreviewedOptions<Result> {
  send(choices: Choices, previewing: { dryRun: true } | { previewDigest: string }): Promise<Result>;
  initial?: Choices;
  onSaved(saved: Result): void;
  onError?(error: unknown): void;
}

export interface Previewed<Result = Preview> {
  preview: Result | undefined;
  choices: Choices;
  /** Those that `preview` was made with. */
  previewedChoices: Choices;
  /** Whether the preview shows what `proceed` would do. Otherwise that asks for a new one. */
  current: boolean;
  /** Someone else's change came between the preview and the saving. */
  overtaken: boolean;
  asking: boolean;
  saving: boolean;
  error: unknown;
  choose(choices: Choices): void;
  ask(choices?: Choices): void;
  proceed(): void;
  reset(): void;
}

/** The API names a manifest's faults by their paths and lines in the file. A form has one field for them all. */
function throwBesideManifest(error: unknown): never {
  const inFile = issuesOf(error).some(({ field, message }) => field !== "values" && /\(line \d+\)$/.test(message));
  throw inFile ? refuseField("manifest", describeError(error, { verbatim: true })) : error;
}

/** A change of a bundle that is only ever sent as it was previewed. */
export function usePreviewed<Result extends Preview>(options: PreviewedOptions<Result>): Previewed<Result> {
  const { send, initial = {}, onSaved, onError } = options;
  const [choices, choose] = useState(initial);
  const asked = useMutation({
    mutationFn: (chosen: Choices) => send(chosen, { dryRun: true }).catch(throwBesideManifest),
    onError,
  });
  const save = useMutation({
    mutationFn: (previewDigest: string) => send(choices, { previewDigest }),
    onSuccess: (saved) => {
      for (const warning of saved.warnings) {
        if (!asked.data?.warnings.includes(warning)) toast.warning(warning, { duration: 15_000 });
      }
      onSaved(saved);
    },
    onError,
  });
  const overtaken = fieldError(save.error, "previewDigest") !== undefined;
  // A refusal of some field is put right in the form, and then previewed afresh.
  const preview = !overtaken && issuesOf(save.error).length > 0 ? undefined : asked.data;
  const current = preview !== undefined && !overtaken && sameJson(asked.variables, choices);

  function ask(chosen = choices): void {
    choose(chosen);
    save.reset();
    asked.mutate(chosen);
  }

  return {
    preview,
    choices,
    previewedChoices: asked.variables ?? initial,
    current,
    overtaken,
    asking: asked.isPending,
    saving: save.isPending,
    error: overtaken ? null : (save.error ?? asked.error),
    choose,
    ask,
    proceed: () => (current ? save.mutate(preview.previewDigest) : ask()),
    reset: () => {
      choose(initial);
      asked.reset();
      save.reset();
    },
  };
}

/** For a change that has no form before it. */
export function usePreviewedAtOnce<Result extends Preview>(options: PreviewedOptions<Result>): Previewed<Result> {
  const change = usePreviewed(options);
  const ask = useEffectEvent(() => change.ask());
  useEffect(() => ask(), []);
  return change;
}
