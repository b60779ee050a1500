"use client";

import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { Dialog, DialogActions } from "./dialog.tsx";
import { useLeaveGuard } from "./use-leave-guard.ts";

/** Asks before the page is left. A form on a page renders it for as long as it has edits that are not saved. */
export function UnsavedGuard(): ReactNode {
  const [attempt, setAttempt] = useState<{ leave: () => void }>();
  useLeaveGuard(true, (leave) => setAttempt({ leave }));
  if (!attempt) return null;
  const stay = (): void => setAttempt(undefined);
  return (
    <Dialog title="Leave without saving?" description="Your changes on this page are not saved yet." onClose={stay}>
      <DialogActions>
        <Button onClick={stay}>Keep editing</Button>
        <Button variant="danger" onClick={attempt.leave}>
          Discard and leave
        </Button>
      </DialogActions>
    </Dialog>
  );
}
