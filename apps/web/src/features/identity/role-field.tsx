import { type Role, role, roleCovers, roles } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge } from "@/components/badge.tsx";
import { Select } from "@/components/controls.tsx";
import { Field } from "@/components/field.tsx";

const descriptions: Record<Role, [label: string, rights: string]> = {
  viewer: ["Viewer", "Sees clusters, and gets read-only kubeconfigs."],
  member: ["Member", "Creates, changes and deletes clusters, and gets admin kubeconfigs."],
  admin: ["Admin", "All that a member does, and manages people, API keys and the audit log."],
  owner: ["Owner", "All that an admin does, and names other owners or deletes the organisation."],
};

export function RoleBadge({ role }: { role: Role }): ReactNode {
  return <Badge tone={roleCovers(role, "admin") ? "info" : "neutral"}>{descriptions[role][0]}</Badge>;
}

export function RoleField({
  value,
  highest,
  onChange,
}: {
  value: Role;
  highest: Role;
  onChange: (role: Role) => void;
}): ReactNode {
  return (
    <Field label="Role" hint={descriptions[value][1]}>
      <Select value={value} onChange={(event) => onChange(role.parse(event.target.value))}>
        {roles
          .filter((offered) => roleCovers(highest, offered))
          .map((offered) => (
            <option key={offered} value={offered}>
              {descriptions[offered][0]}
            </option>
          ))}
      </Select>
    </Field>
  );
}
