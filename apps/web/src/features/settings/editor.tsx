"use client";

import { refuseFields } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { isOvertaken } from "@/api/errors.ts";
import { useTRPCClient } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { FormError } from "@/components/field.tsx";
import { UnsavedGuard } from "@/components/unsaved-guard.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import type { Setting } from "./change.ts";
import { acknowledging, changeOfDraft, emptyDraft, overtakenEdits, withEdits } from "./draft.ts";
import { OutdatedPreview, Plan, Warnings } from "./plan.tsx";
import { SettingFields } from "./setting-fields.tsx";

interface EditorProps {
  title: string;
  description: string;
  settings: readonly Setting[];
}

/** A group of settings. Nothing is changed before its dry run has been shown. */
export function Editor({ title, description, settings }: EditorProps): ReactNode {
  const client = useTRPCClient();
  const { cluster, ref, can, refusal, command, store } = useCluster();
  // Deletion works during a suspension, and so does lifting its protection.
  const closed = refusal(settings.every(({ field }) => field.startsWith("spec.deletion.")) ? "administer" : "update");
  const [draft, setDraft] = useState(emptyDraft);
  const change = changeOfDraft(settings, draft, cluster);
  const edited = change.flags.length > 0 || change.issues.length > 0;

  const preview = useMutation({
    mutationFn: async () => {
      if (change.issues.length > 0) throw refuseFields(change.issues);
      const overtaken = overtakenEdits(settings, draft, cluster);
      setDraft(acknowledging(draft, overtaken, cluster));
      if (overtaken.length > 0) throw refuseFields(overtaken);
      const request = { ...ref, ...change.input, resourceVersion: cluster.resourceVersion };
      const { plan, warnings, previewDigest } = await client.clusters.update.mutate({ ...request, dryRun: true });
      return { request: { ...request, previewDigest }, flags: change.flags, plan, warnings };
    },
  });
  const apply = useMutation({
    mutationFn: (request: NonNullable<typeof preview.data>["request"]) => client.clusters.update.mutate(request),
    onSuccess: (updated) => {
      store(updated);
      discard();
      toast.success(`Saved the change to ${cluster.name}.`);
    },
  });

  function discard(): void {
    setDraft(emptyDraft);
    preview.reset();
  }

  function review(): void {
    apply.reset();
    preview.mutate();
  }

  const shown = preview.data;
  const outdated = isOvertaken(apply.error);
  const footer = edited && (
    <>
      <p className="text-[13px] text-muted">Not saved yet. You will see the difference first.</p>
      <div className="flex gap-2">
        <Button size="sm" onClick={discard}>
          Discard
        </Button>
        <Button size="sm" type="submit" variant="primary" refusal={closed} busy={preview.isPending}>
          Preview change
        </Button>
      </div>
    </>
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (edited) review();
      }}
    >
      <Card title={title} description={description} footer={footer}>
        <SettingFields
          settings={settings}
          cluster={cluster}
          edits={draft.edits}
          onEdit={(edits) => {
            const next = withEdits(draft, edits, cluster);
            setDraft(next);
            if (changeOfDraft(settings, next, cluster).flags.length === 0) preview.reset();
          }}
          error={preview.error}
          disabled={!can("member") || closed !== undefined}
        />
        <FormError error={preview.error} fields={settings.map(({ field }) => field)} />
      </Card>
      {edited && <UnsavedGuard />}
      {shown && (
        <FormDialog
          wide
          title={`Change ${cluster.name}`}
          description={
            shown.plan.action === "unchanged"
              ? "This means the same as what the cluster has, so there is nothing to apply."
              : "This is a dry run. Nothing has changed yet."
          }
          submitLabel={outdated ? "Preview again" : "Apply change"}
          onSubmit={() => (outdated ? review() : apply.mutate(shown.request))}
          onClose={() => preview.reset()}
          busy={apply.isPending}
          disabled={shown.plan.action === "unchanged"}
          error={outdated ? null : apply.error}
          command={command("update", ...shown.flags)}
        >
          <Plan plan={shown.plan} />
          <Warnings warnings={shown.warnings} />
          {outdated && <OutdatedPreview />}
        </FormDialog>
      )}
    </form>
  );
}
