import { useRouter } from "next/navigation";
import { useEffect, useEffectEvent } from "react";

const confirmed = "leaving was confirmed";

function linkLeaving(event: MouseEvent): HTMLAnchorElement | undefined {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const elsewhere = event.metaKey || event.ctrlKey || event.shiftKey || link?.target || link?.download;
  return link?.origin === location.origin && link.pathname !== location.pathname && !elsewhere ? link : undefined;
}

/**
 * While `active`, links and the Back button do not leave the page, but call `onAttempt` with a way to go on. Before
 * the tab is reloaded or closed, the browser asks.
 */
export function useLeaveGuard(active: boolean, onAttempt?: (leave: () => void) => void): void {
  const router = useRouter();
  const hold = useEffectEvent((event: Event, leave: () => void) => {
    // A page may have several guards, and one question is enough.
    if (event.defaultPrevented) return;
    event.preventDefault();
    onAttempt?.(leave);
  });

  useEffect(() => {
    if (!active) return;
    const listening = new AbortController();
    const { signal } = listening;
    const onClick = (event: MouseEvent): void => {
      const link = linkLeaving(event);
      if (link) hold(event, () => router.push(link.href));
    };
    const onNavigate = (event: NavigateEvent): void => {
      const { navigationType, destination, info } = event;
      if (navigationType === "traverse") {
        const leave = (): unknown => navigation.traverseTo(destination.key, { info: confirmed });
        if (event.cancelable && info !== confirmed) hold(event, leave);
      } else if (navigationType !== "reload" && !event.userInitiated && !destination.sameDocument) {
        // The portal itself moves on, as after signing out.
        listening.abort();
      }
    };
    document.addEventListener("click", onClick, { capture: true, signal });
    window.navigation?.addEventListener("navigate", onNavigate, { signal });
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
    return () => listening.abort();
  }, [active, router]);
}
