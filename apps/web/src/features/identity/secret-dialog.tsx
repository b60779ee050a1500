import type { ReactNode } from "react";
import { Button } from "@/components/button.tsx";
import { CodeBlock } from "@/components/code-block.tsx";
import { Dialog, DialogActions } from "@/components/dialog.tsx";

interface SecretDialogProps {
  title: string;
  description: string;
  secret: string;
  /** What the copy button says it copies. */
  label: string;
  onClose: () => void;
  children?: ReactNode;
}

/** For a token or link that is shown only once. */
export function SecretDialog({ secret, label, children, ...dialog }: SecretDialogProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <CodeBlock text={secret} label={label} />
      {children}
      <DialogActions>
        <Button variant="primary" onClick={dialog.onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
