"use client";

import { Check, ChevronsUpDown, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "@/components/menu.tsx";
import { CreateOrganizationDialog } from "./create-organization.tsx";
import { clustersPath } from "./navigation.ts";
import { useOptionalOrganization, useViewer } from "./viewer.tsx";

export function OrganizationSwitcher({ inConsole }: { inConsole: boolean }): ReactNode {
  const { organizations, mayCreateOrganizations } = useViewer();
  const current = useOptionalOrganization()?.org;
  const [creating, setCreating] = useState(false);
  const shown = current ?? (inConsole ? "Admin console" : "Organisations");
  const trigger = (
    <button
      type="button"
      aria-label={`${shown}: switch organisation`}
      className="flex h-9 shrink-0 items-center gap-2 rounded-md border bg-surface px-2 font-medium shadow-xs hover:bg-subtle"
    >
      <span
        data-initial={shown.charAt(0)}
        className="grid size-5 shrink-0 place-items-center rounded bg-accent/15 text-[11px] text-accent uppercase before:content-[attr(data-initial)]"
      />
      <span className="flex-1 truncate text-left">{shown}</span>
      <ChevronsUpDown className="size-3.5 text-muted" />
    </button>
  );
  return (
    <>
      <Menu trigger={trigger} align="start">
        <MenuLabel>Your organisations</MenuLabel>
        {organizations.map(({ name }) => (
          <MenuItem key={name} href={clustersPath(name)}>
            <span className="flex-1 truncate">{name}</span>
            {name === current && <Check />}
          </MenuItem>
        ))}
        {mayCreateOrganizations && (
          <>
            <MenuSeparator />
            <MenuItem onSelect={() => setCreating(true)}>
              <Plus /> Create organisation
            </MenuItem>
          </>
        )}
      </Menu>
      {creating && <CreateOrganizationDialog onClose={() => setCreating(false)} />}
    </>
  );
}
