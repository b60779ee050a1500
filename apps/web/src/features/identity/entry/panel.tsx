import Link from "next/link";
import type { ReactNode } from "react";

interface PanelProps {
  title: string;
  description?: ReactNode;
  /** Other ways to go on, shown below. */
  footer?: ReactNode;
  children?: ReactNode;
}

export function Panel({ title, description, footer, children }: PanelProps): ReactNode {
  return (
    <>
      <section className="flex flex-col gap-4 rounded-xl border bg-surface p-6 shadow-xs">
        <header className="wrap-anywhere space-y-1">
          <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
          {description && <p className="text-muted">{description}</p>}
        </header>
        {children}
      </section>
      {footer && <p className="flex flex-wrap justify-center gap-x-6 gap-y-2 text-[13px] text-muted">{footer}</p>}
    </>
  );
}

export const quietLink = "underline underline-offset-4 hover:text-ink";

export function PanelLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} className={quietLink}>
      {children}
    </Link>
  );
}

export const backToSignIn = <PanelLink href="/sign-in">Back to sign-in</PanelLink>;
