"use client";

import { defaultVersion, kubernetesVersions } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Input, Select } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { Notice } from "@/components/notice.tsx";

const templates = "templates";
const namesShown = 8;
const initial = { goal: defaultVersion, templateRevision: "1", labels: "", canaries: "", waveSize: "5", soak: "5m" };

function wordsOf(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** The first submission is a dry run, which shows whom the rollout covers. */
export function StartRolloutDialog({ onClose }: { onClose: () => void }): ReactNode {
  const router = useRouter();
  const [form, setForm] = useState(initial);
  const start = useMutation(
    useTRPC().admin.rollouts.start.mutationOptions({
      onSuccess: ({ id }, { dryRun }) => !dryRun && router.push(`/admin/rollouts/${id}`),
    }),
  );
  const { goal, waveSize, soak } = form;
  const [labels, canaries] = [wordsOf(form.labels), wordsOf(form.canaries)];
  const input = {
    ...(goal === templates ? { templateRevision: Number(form.templateRevision) } : { version: goal }),
    labels: Object.fromEntries(labels.map((pair) => [pair.replace(/=.*/, ""), pair.replace(/^[^=]*=?/, "")])),
    canaries,
    waveSize: Number(waveSize),
    soak,
  };
  const flags = [
    ...(goal === templates ? ["--template-revision", form.templateRevision] : ["--version", goal]),
    ...labels.flatMap((pair) => ["--label", pair]),
    ...canaries.flatMap((canary) => ["--canary", canary]),
    ...["--wave-size", waveSize, "--soak", soak],
  ];
  const bound = (
    field: keyof typeof initial,
  ): { value: string; onChange(event: { target: { value: string } }): void } => ({
    value: form[field],
    onChange: ({ target }) => {
      setForm({ ...form, [field]: target.value });
      start.reset();
    },
  });
  const covered = start.data?.targets.map(({ org, name }) => `${org}/${name}`);
  return (
    <FormDialog
      title="Start a rollout"
      description="Each cluster waits for its maintenance window and must pass the upgrade checks."
      submitLabel={covered ? "Start" : "Preview"}
      onSubmit={() => start.mutate({ ...input, dryRun: !covered })}
      onClose={onClose}
      busy={start.isPending}
      error={start.error}
      fields={["templateRevision", "waveSize", "soak"]}
      command={["admin", "rollout", "start", ...flags]}
    >
      <Field label="Goal">
        <Select {...bound("goal")}>
          {kubernetesVersions
            .slice(1)
            .toReversed()
            .map((version) => (
              <option key={version} value={version}>
                Kubernetes {version}
              </option>
            ))}
          <option value={templates}>A template revision</option>
        </Select>
      </Field>
      {goal === templates && (
        <Field label="Template revision" error={fieldError(start.error, "templateRevision")}>
          <Input type="number" min={1} required {...bound("templateRevision")} />
        </Field>
      )}
      <Field label="Labels" hint="Only clusters that have all of these. Empty takes every cluster that is behind.">
        <Input placeholder="tier=free" {...bound("labels")} />
      </Field>
      <Field label="Canaries" hint="These go first. Empty takes the first cluster that may start.">
        <Input placeholder="default/staging" {...bound("canaries")} />
      </Field>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Clusters in a wave" error={fieldError(start.error, "waveSize")}>
          <Input type="number" min={1} max={100} required {...bound("waveSize")} />
        </Field>
        <Field label="Watch each wave for" error={fieldError(start.error, "soak")}>
          <Input required {...bound("soak")} />
        </Field>
      </div>
      {covered && (
        <Notice
          tone="info"
          title={covered.length === 1 ? "It covers 1 cluster" : `It covers ${covered.length} clusters`}
        >
          {covered.slice(0, namesShown).join(", ")}
          {covered.length > namesShown && " and more"}
        </Notice>
      )}
    </FormDialog>
  );
}
