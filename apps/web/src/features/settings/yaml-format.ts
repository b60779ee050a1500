import { isRecord } from "@airfield/domain";
import { parseDocument, stringify } from "yaml";
import { type Format, fileText } from "./formats.ts";

export function yamlMapping(fileName: string): Format {
  return {
    ...fileText(fileName),
    show: (value) => stringify(value),
    read: (text) => {
      const document = parseDocument(text, { merge: true });
      const [error] = document.errors;
      if (error) throw new Error(`This is not one YAML or JSON document. ${error.message.replace(/:?\n.*/s, ".")}`);
      let value: unknown;
      try {
        value = JSON.parse(JSON.stringify(document.toJS()));
      } catch {
        throw new Error("Its aliases are unknown, circular or too many. Write them out.");
      }
      if (!isRecord(value)) throw new Error("Write a mapping of fields, as in the example.");
      return value;
    },
  };
}
