"use client";

import { type DatastoreView, orphanKindTitles, type Unowned } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Checkbox } from "@/components/controls.tsx";
import { FormError } from "@/components/field.tsx";
import { Notice } from "@/components/notice.tsx";
import { counted, ReasonField, reasonFlag, ScrollList } from "@/features/console/parts.tsx";

function labelOf({ kind, name, keys }: Unowned): string {
  return `${orphanKindTitles[kind]} ${name}${keys === null ? "" : ` (${counted(keys, "key")})`}`;
}

interface CleanProps {
  datastore: DatastoreView;
  chosen: Unowned[];
  onClose: () => void;
  onDone: () => void;
}

function CleanDialog({ datastore, chosen, onClose, onDone }: CleanProps): ReactNode {
  const [reason, setReason] = useState("");
  const clean = useMutation(useTRPC().admin.datastores.deleteUnowned.mutationOptions({ onSuccess: onDone }));
  const items = chosen.map(({ kind, name }) => ({ kind, name }));
  return (
    <ConfirmDialog
      title={`Delete from ${datastore.name}`}
      description="Airfield does not know these. Make sure that nothing else uses them: this cannot be undone."
      expected={datastore.name}
      submitLabel={`Delete ${counted(items.length, "item")}`}
      onSubmit={() => clean.mutate({ datastore: datastore.id, items, reason })}
      onClose={onClose}
      busy={clean.isPending}
      error={clean.error}
      fields={["reason"]}
      command={[
        "admin",
        "datastore",
        "clean",
        datastore.name,
        ...items.flatMap(({ kind, name }) => [`--${kind}`, name]),
        ...reasonFlag(reason),
      ]}
    >
      <ReasonField value={reason} onChange={setReason} error={clean.error} />
      <ScrollList label="To be deleted">
        {chosen.map(labelOf).map((label) => (
          <li key={label} className="wrap-anywhere">
            {label}
          </li>
        ))}
      </ScrollList>
    </ConfirmDialog>
  );
}

export function ScanCard({ datastore }: { datastore: DatastoreView }): ReactNode {
  const [chosen, setChosen] = useState<Unowned[]>([]);
  const [cleaning, setCleaning] = useState(false);
  const scan = useMutation(useTRPC().admin.datastores.scan.mutationOptions({ onMutate: () => setChosen([]) }));
  const run = (): void => scan.mutate({ datastore: datastore.id });
  const toggle = (item: Unowned): void =>
    setChosen(chosen.includes(item) ? chosen.filter((other) => other !== item) : [...chosen, item]);
  const found = scan.data?.items;
  return (
    <>
      <Card
        title="Scan"
        description="Compares the store with Airfield's records, and lists prefixes, users and roles that nobody owns."
        actions={
          <Button size="sm" busy={scan.isPending} onClick={run}>
            Scan now
          </Button>
        }
        footer={<CliHint command={["admin", "datastore", "scan", datastore.name]} />}
      >
        {(found || scan.error) && (
          <>
            <FormError error={scan.error} />
            {found?.length === 0 && <Notice tone="success" title="Everything in the store has an owner." />}
            {scan.data?.truncated && (
              <Notice tone="warning" title="There is more than is listed. Deal with these, and scan again." />
            )}
            {found && found.length > 0 && (
              <>
                <ScrollList label="Without an owner">
                  {found.map((item) => (
                    <li key={labelOf(item)} className="wrap-anywhere">
                      <Checkbox label={labelOf(item)} checked={chosen.includes(item)} onChange={() => toggle(item)} />
                    </li>
                  ))}
                </ScrollList>
                <Button
                  size="sm"
                  className="text-danger"
                  disabled={chosen.length === 0}
                  onClick={() => setCleaning(true)}
                >
                  Delete the selected
                </Button>
              </>
            )}
          </>
        )}
      </Card>
      {cleaning && (
        <CleanDialog
          datastore={datastore}
          chosen={chosen}
          onClose={() => setCleaning(false)}
          onDone={() => {
            toast.success("The reaper deletes them now; they are on record as orphans.");
            setCleaning(false);
            run();
          }}
        />
      )}
    </>
  );
}
