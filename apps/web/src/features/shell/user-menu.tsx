"use client";

import { Check, Ellipsis, LogOut, Monitor, Moon, Sun, UserRound } from "lucide-react";
import { useTheme } from "next-themes";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Menu, MenuItem, MenuLabel, MenuSeparator, menuItemStyle } from "@/components/menu.tsx";
import { useViewer } from "./viewer.tsx";

const themes = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
];

async function signOut(): Promise<void> {
  const response = await fetch("/api/auth/sign-out", { method: "POST" }).catch(() => undefined);
  if (response?.ok) location.assign("/sign-in");
  else toast.error("Signing out failed, so you are still signed in. Try again.");
}

export function UserMenu(): ReactNode {
  const { name } = useViewer();
  const { theme, setTheme } = useTheme();
  const trigger = (
    <button
      type="button"
      aria-label={`${name}: account and theme`}
      className="flex h-9 shrink-0 items-center gap-2 rounded-md px-1.5 hover:bg-subtle"
    >
      <span
        data-initial={[...name][0]}
        className="grid size-6 shrink-0 place-items-center rounded-full bg-ink font-medium text-[11px] text-canvas uppercase before:content-[attr(data-initial)]"
      />
      <span className="flex-1 truncate text-left text-[13px]">{name}</span>
      <Ellipsis className="size-4 text-muted" />
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuItem href="/account">
        <UserRound /> Account
      </MenuItem>
      <MenuSeparator />
      <MenuLabel>Theme</MenuLabel>
      <DropdownMenu.RadioGroup value={theme} onValueChange={setTheme}>
        {themes.map(({ value, label, icon: Icon }) => (
          <DropdownMenu.RadioItem key={value} value={value} className={menuItemStyle}>
            <Icon />
            <span className="flex-1">{label}</span>
            <DropdownMenu.ItemIndicator>
              <Check />
            </DropdownMenu.ItemIndicator>
          </DropdownMenu.RadioItem>
        ))}
      </DropdownMenu.RadioGroup>
      <MenuSeparator />
      <MenuItem onSelect={signOut}>
        <LogOut /> Sign out
      </MenuItem>
    </Menu>
  );
}
