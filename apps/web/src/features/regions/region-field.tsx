"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Select } from "@/components/controls.tsx";
import { Field } from "@/components/field.tsx";

interface RegionFieldProps {
  /** Empty for none. */
  value: string;
  onChange: (name: string) => void;
  error: string | undefined;
}

/** For a new cluster. With one region there is nothing to pick. */
export function RegionField(props: RegionFieldProps & { byDefault?: string }): ReactNode {
  const { value, onChange, error, byDefault = "Where there is most room" } = props;
  const regions = useQuery(useTRPC().regions.list.queryOptions()).data?.items ?? [];
  if (regions.length < 2 && value === "") return null;
  const delay = regions.find(({ name }) => name === value)?.delayedBecause;
  return (
    <Field label="Region" hint={delay ? `${delay} The cluster will wait.` : "Cannot be changed later."} error={error}>
      <Select value={value} onChange={(event) => onChange(event.target.value)}>
        <option value="">{byDefault}</option>
        {regions.map(({ name, description, closedBecause }) => (
          <option key={name} value={name} disabled={closedBecause !== null}>
            {[name, description, closedBecause !== null && "takes no new clusters"].filter(Boolean).join(" · ")}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** For a datastore. */
export function TieField({ value, onChange, error }: RegionFieldProps): ReactNode {
  const regions = useQuery(useTRPC().regions.list.queryOptions()).data?.items ?? [];
  return (
    <Field label="Region" hint="The API servers there have to reach the store." error={error}>
      <Select value={value} onChange={(event) => onChange(event.target.value)}>
        <option value="">Any region</option>
        {[...new Set([...regions.map(({ name }) => name), value])].filter(Boolean).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    </Field>
  );
}
