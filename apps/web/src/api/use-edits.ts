"use client";

import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { fieldError } from "./errors.ts";

interface EditedForm<Values> {
  /** The object's values as the form last took them. */
  stored: Values;
  values: Values;
  /** Only those that differ from `stored`. */
  changed: Partial<Values>;
  edit: (values: Partial<Values>) => void;
  /** For the mutation that saves. */
  onError: (error: unknown) => void;
}

function differing<Values extends object>(values: Partial<Values>, from: Values): Partial<Values> {
  const entries = Object.entries(values).filter(([field, value]) => value !== from[field as keyof Values]);
  return Object.fromEntries(entries) as Partial<Values>;
}

/**
 * A form over an object that others may change too. It holds still while it is open, and saves with the version that
 * it showed. After a conflict it takes the other writer's values, and keeps the edits to all other fields.
 */
export function useEdits<Values extends object, Version>(
  live: Values,
  liveVersion: Version,
): EditedForm<Values> & { resourceVersion: Version } {
  const queryClient = useQueryClient();
  const [seen, setSeen] = useState({ stored: live, resourceVersion: liveVersion, overtaken: false });
  const [values, setValues] = useState(live);
  const { stored, resourceVersion } = seen;
  const changed = differing(values, stored);
  if (seen.overtaken && liveVersion !== resourceVersion) {
    setSeen({ stored: live, resourceVersion: liveVersion, overtaken: false });
    setValues({ ...values, ...differing(live, stored) });
  }
  return {
    stored,
    values,
    changed,
    resourceVersion,
    edit: (next) => setValues({ ...values, ...next }),
    onError: (error) => {
      if (fieldError(error, "resourceVersion") === undefined) return;
      setSeen({ ...seen, overtaken: true });
      void queryClient.invalidateQueries({ predicate: ({ meta }) => meta?.live !== false });
    },
  };
}
