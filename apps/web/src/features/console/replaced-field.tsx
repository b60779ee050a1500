import type { ReactNode } from "react";
import { fieldError } from "@/api/errors.ts";
import { Checkbox } from "@/components/controls.tsx";
import { Notice } from "@/components/notice.tsx";

interface ReplacedFieldProps {
  label: string;
  hint: string;
  error: unknown;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

/** Appears once the API has objected that new credentials lead to another datastore or management cluster. */
export function ReplacedField({ error, onChange, ...box }: ReplacedFieldProps): ReactNode {
  const objection = fieldError(error, "replaced");
  return (
    <>
      {objection && <Notice tone="danger" title={objection} />}
      {(objection || box.checked) && <Checkbox {...box} onChange={(event) => onChange(event.target.checked)} />}
    </>
  );
}
