"use client";

import { ArrowLeft, BookOpen, Boxes, type LucideIcon, Wrench } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { consoleSections, organizationPages } from "./navigation.ts";
import { OrganizationSwitcher } from "./organization-switcher.tsx";
import { UserMenu } from "./user-menu.tsx";
import { useOptionalOrganization, useViewer } from "./viewer.tsx";

interface SidebarLinkProps {
  href: string;
  label: string;
  icon: LucideIcon;
  exact?: boolean;
}

function SidebarLink({ href, label, icon: Icon, exact }: SidebarLinkProps): ReactNode {
  const pathname = usePathname();
  const current = pathname === href || (!exact && pathname.startsWith(`${href}/`));
  return (
    <Link
      href={href}
      prefetch={false}
      aria-current={current ? "page" : undefined}
      className="flex items-center gap-2.5 rounded-md px-2.5 py-1.5 text-muted transition-colors hover:bg-subtle hover:text-ink aria-[current]:bg-line/60 aria-[current]:font-medium aria-[current]:text-ink max-lg:py-2.5"
    >
      <Icon className="size-4" />
      {label}
    </Link>
  );
}

function SectionLinks({ inConsole }: { inConsole: boolean }): ReactNode {
  const access = useOptionalOrganization();
  if (inConsole) {
    return consoleSections.map(({ title = "", pages }) => (
      <div key={title} className="lg:*:[a]:py-1">
        {title && <p className="px-2.5 pt-2 pb-0.5 font-medium text-muted text-xs">{title}</p>}
        {pages.map(({ path, label, icon }) => (
          <SidebarLink key={path} href={`/admin${path}`} label={label} icon={icon} exact={path === ""} />
        ))}
      </div>
    ));
  }
  if (access === undefined) return <SidebarLink href="/" label="Clusters" icon={Boxes} exact />;
  return organizationPages
    .filter(({ needs = "viewer" }) => access.can(needs))
    .map(({ path, label, icon }) => (
      <SidebarLink key={path} href={`/orgs/${access.org}${path}`} label={label} icon={icon} />
    ));
}

export function Sidebar({ inConsole }: { inConsole: boolean }): ReactNode {
  const { operator } = useViewer();
  return (
    <>
      <OrganizationSwitcher inConsole={inConsole} />
      <nav aria-label="Main" className="flex min-h-0 flex-1 flex-col gap-0.5">
        <div className="-mx-3 -mt-1 mb-1.5 flex flex-1 flex-col gap-0.5 overflow-y-auto border-b px-3 py-1">
          <SectionLinks inConsole={inConsole} />
        </div>
        {inConsole && <SidebarLink href="/" label="Back to the portal" icon={ArrowLeft} exact />}
        {operator && !inConsole && <SidebarLink href="/admin" label="Admin console" icon={Wrench} />}
        {!inConsole && <SidebarLink href="/api-reference" label="API reference" icon={BookOpen} />}
      </nav>
      <UserMenu />
    </>
  );
}
