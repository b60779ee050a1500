"use client";

import { LoaderCircle, MenuIcon, X } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { type LiveState, useLiveUpdates } from "@/api/live.ts";
import { Button } from "@/components/button.tsx";
import { cn } from "@/components/class-names.ts";
import { Logo } from "@/components/logo.tsx";
import { Missing } from "@/components/missing.tsx";
import { NotAllowed } from "@/components/states.tsx";
import { organizationPages } from "./navigation.ts";
import { Sidebar } from "./sidebar.tsx";
import { UnconfirmedNotice } from "./unconfirmed-notice.tsx";
import { type OrganizationAccess, useOptionalOrganization, useViewer } from "./viewer.tsx";

interface ShellProps {
  inConsole?: boolean;
  live?: LiveState;
  children: ReactNode;
}

export function Shell({ inConsole = false, live, children }: ShellProps): ReactNode {
  const pathname = usePathname();
  // On a phone the navigation folds out, and folds away again on arriving anywhere else.
  const [openedAt, setOpenedAt] = useState<string>();
  if (openedAt !== undefined && openedAt !== pathname) setOpenedAt(undefined);
  const open = openedAt === pathname;
  return (
    <div className="min-h-dvh lg:pl-60">
      <a href="#content" className="fixed top-2 left-2 z-50 not-focus:sr-only rounded-md border bg-surface px-3 py-2">
        Skip to the content
      </a>
      <aside className="sticky top-0 z-30 flex max-h-dvh flex-col bg-canvas max-lg:border-b lg:fixed lg:inset-y-0 lg:left-0 lg:w-60 lg:border-r">
        <div className="flex h-14 shrink-0 items-center gap-3 px-4 lg:px-5">
          <Link href="/" prefetch={false} className="mr-auto flex rounded">
            <Logo />
          </Link>
          {live === "live" && (
            <span title="Changes appear as they happen" className="flex items-center gap-1.5 text-muted text-xs">
              <span className="size-1.5 rounded-full bg-success" /> Live
            </span>
          )}
          <Button
            variant="ghost"
            size="icon"
            className="size-9 lg:hidden"
            aria-label="Navigation"
            aria-expanded={open}
            onClick={() => setOpenedAt(open ? undefined : pathname)}
          >
            {open ? <X /> : <MenuIcon />}
          </Button>
        </div>
        <div className={cn("flex min-h-0 flex-1 flex-col gap-3 px-3 pt-0.5 pb-3", !open && "max-lg:hidden")}>
          <Sidebar inConsole={inConsole} />
        </div>
      </aside>
      <div role="status" className="pointer-events-none fixed inset-x-0 bottom-4 z-50 flex justify-center px-4">
        {live === "reconnecting" && (
          <p className="flex animate-appear items-center gap-2 rounded-full border border-warning/40 bg-surface px-4 py-2 text-[13px] shadow-lg">
            <LoaderCircle className="size-4 shrink-0 text-warning motion-safe:animate-spin" />
            Reconnecting. What you see may be out of date.
          </p>
        )}
      </div>
      <main id="content" className="mx-auto flex max-w-6xl flex-col gap-5 px-4 py-6 pb-16 sm:px-8 lg:pt-7">
        {children}
      </main>
    </div>
  );
}

function LiveShell({ org, children }: { org?: string; children: ReactNode }): ReactNode {
  return (
    <Shell inConsole={org === undefined} live={useLiveUpdates(org)}>
      {children}
    </Shell>
  );
}

export function ConsoleShell({ children }: { children: ReactNode }): ReactNode {
  return (
    <LiveShell>
      <UnconfirmedNotice scope="platform" />
      {children}
    </LiveShell>
  );
}

function MemberShell({
  access: { org, role, can },
  children,
}: {
  access: OrganizationAccess;
  children: ReactNode;
}): ReactNode {
  const pathname = usePathname();
  const { needs = "viewer" } = organizationPages.find(({ path }) => pathname === `/orgs/${org}${path}`) ?? {};
  if (useViewer().organizations.some(({ name, unconfirmed }) => name === org && unconfirmed)) {
    return (
      <Shell>
        <NotAllowed>
          The platform was restored from a backup. An owner of {org} has to confirm that you are still a member.
        </NotAllowed>
      </Shell>
    );
  }
  return (
    <LiveShell org={org}>
      {can("admin") && <UnconfirmedNotice scope={{ org }} />}
      {can(needs) ? (
        children
      ) : (
        <NotAllowed>
          This page needs the {needs} role in {org}, and yours is {role}. An admin can change that under Members.
        </NotAllowed>
      )}
    </LiveShell>
  );
}

export function OrganizationShell({ children }: { children: ReactNode }): ReactNode {
  const access = useOptionalOrganization();
  if (access) return <MemberShell access={access}>{children}</MemberShell>;
  return (
    <Shell>
      <Missing title="There is no such organisation">It may have been deleted, or you may not be a member.</Missing>
    </Shell>
  );
}
