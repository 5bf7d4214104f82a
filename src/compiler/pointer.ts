import { isObject, type JsonSchema } from "../domain/json.ts";

export const pointerSteps = (pointer: string): string[] =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/** What a `$ref` of the form `#/a/b` points at. Other forms give nothing. */
export function resolveRef(ref: unknown, root: JsonSchema): unknown {
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
  let part: unknown = root;
  for (const step of pointerSteps(unescaped(ref))) {
    if (Array.isArray(part)) part = part[Number(step)];
    else part = isObject(part) && Object.hasOwn(part, step) ? part[step] : undefined;
  }
  return part;
}

function unescaped(ref: string): string {
  try {
    return decodeURIComponent(ref);
  } catch {
    return ref;
  }
}
