"use client";

import { canBeTakenOver, type DerivedAccess, describeAccess, keptIds } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge } from "@/components/badge.tsx";
import { Checkbox } from "@/components/controls.tsx";

interface LossListProps {
  title: string;
  hint: string;
  items: DerivedAccess[];
  takeOver: string[];
  /** Without it, nothing can be taken over. */
  onChange?: (takeOver: string[]) => void;
}

/** What ends with some access, and a choice of what to keep. */
export function LossList({ title, hint, items, takeOver, onChange }: LossListProps): ReactNode {
  const kept = keptIds(items, takeOver);
  const names = new Map(items.map(({ id, name }) => [id, name]));
  const spansOrganizations = new Set(items.map(({ org }) => org)).size > 1;
  const row = (item: DerivedAccess): ReactNode => {
    const { id, madeWith, org } = item;
    const notes = [spansOrganizations && org && `in ${org}`, madeWith && `made with ${names.get(madeWith)}`];
    const note = notes.filter(Boolean).join(", ") || undefined;
    return (
      <li key={id} className="flex items-start justify-between gap-3 px-3 py-2">
        <div className="wrap-anywhere min-w-0">
          {onChange ? (
            <Checkbox
              label={describeAccess(item)}
              hint={note}
              checked={kept.has(id)}
              disabled={!canBeTakenOver(item) || (madeWith !== null && kept.has(madeWith))}
              onChange={({ target }) =>
                onChange(target.checked ? [...takeOver, id] : takeOver.filter((one) => one !== id))
              }
            />
          ) : (
            <>
              <p className="font-medium text-[13px]">{describeAccess(item)}</p>
              {note && <p className="text-muted text-xs">{note}</p>}
            </>
          )}
        </div>
        <Badge tone={kept.has(id) ? "success" : "danger"}>{kept.has(id) ? "Stays" : "Ends"}</Badge>
      </li>
    );
  };
  return (
    <fieldset className="min-w-0 space-y-1.5">
      <legend className="font-medium text-[13px]">{title}</legend>
      <p className="text-muted text-xs">{hint}</p>
      <ul className="divide-y rounded-lg border">{items.map(row)}</ul>
    </fieldset>
  );
}
