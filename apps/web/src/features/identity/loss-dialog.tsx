"use client";

import { bundlesHeldBy, canBeTakenOver, type RevocationPreview } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { FormDialog, type FormDialogProps } from "@/components/dialog.tsx";
import { Notice } from "@/components/notice.tsx";
import { QueryState } from "@/components/states.tsx";
import { clusterPath } from "@/features/shell/navigation.ts";
import { LossList } from "./loss-list.tsx";

function takeOverHint(mayTakeOver: boolean): string {
  return mayTakeOver
    ? "Tick what should keep working, as yours. Whoever made it may still know its secret."
    : "To keep any of it working, have another admin make this change and take it over.";
}

interface LossDialogProps extends Omit<FormDialogProps, "onSubmit"> {
  command: string[];
  /** Read again whenever `command` changes. */
  preview: () => Promise<RevocationPreview>;
  onSubmit: (takeOver: string[]) => void;
}

function InsideClusters({ clusters }: Pick<RevocationPreview, "clusters">): ReactNode {
  return (
    <Notice tone="warning" title="Credentials that were made inside these clusters live on">
      <p>
        Admin access could make service account tokens and certificates, which Airfield cannot see. To end them, rotate
        each cluster's service-account key and CAs.
      </p>
      <ul className="flex flex-wrap gap-x-4 gap-y-1">
        {clusters.map(({ org, name }) => (
          <li key={`${org}/${name}`}>
            <Link target="_blank" href={`${clusterPath(org, name)}/certificates`} className="text-ink underline">
              {org}/{name}
            </Link>
          </li>
        ))}
      </ul>
    </Notice>
  );
}

function HeldBundles({ bundles }: Pick<RevocationPreview, "bundles">): ReactNode {
  if (bundles.length === 0) return null;
  return (
    <Notice tone="warning" title={bundles.length === 1 ? "This bundle will be held" : "These bundles will be held"}>
      <p>
        The objects stay, but they are not repaired, and new clusters do not get them. Any member can then take a bundle
        over on its page.
      </p>
      <ul className="flex flex-wrap gap-x-4 gap-y-1">
        {bundles.map(({ org, name }) => (
          <li key={`${org}/${name}`}>
            <Link target="_blank" href={`/orgs/${org}/bundles/${name}`} className="text-ink underline">
              {org}/{name}
            </Link>
          </li>
        ))}
      </ul>
    </Notice>
  );
}

/** Ends some access, once it has listed what ends with it. */
export function LossDialog({ preview, command, onSubmit, disabled, children, ...dialog }: LossDialogProps): ReactNode {
  const loss = useQuery({ queryKey: ["loss", command], queryFn: preview, gcTime: 0, meta: { live: false } });
  const [ticked, setTicked] = useState<string[]>([]);
  const takeOver = ticked.filter((id) => loss.data?.items.some((item) => item.id === id));
  return (
    <FormDialog
      {...dialog}
      disabled={disabled || loss.data === undefined}
      onSubmit={() => onSubmit(takeOver)}
      command={[...command, ...takeOver.flatMap((id) => ["--take-over", id])]}
    >
      {children}
      <QueryState query={loss}>
        {({ items, clusters, mayTakeOver, bundles }) => (
          <>
            {items.length > 0 && (
              <LossList
                title="Made with this access"
                hint={items.some(canBeTakenOver) ? takeOverHint(mayTakeOver) : "None of it can be taken over."}
                items={items}
                takeOver={takeOver}
                onChange={mayTakeOver && items.some(canBeTakenOver) ? setTicked : undefined}
              />
            )}
            <HeldBundles bundles={bundlesHeldBy({ items, bundles }, takeOver)} />
            {clusters.length > 0 && <InsideClusters clusters={clusters} />}
          </>
        )}
      </QueryState>
    </FormDialog>
  );
}
