import { UsageError } from "../domain/errors.ts";
import { isObject, type JsonSchema } from "../domain/json.ts";
import { resolveRef } from "./pointer.ts";

// A `$ref` lets a small schema ask for any amount of work. Both limits grow with what is written out, so only
// repetition can reach them.

const MAX_REPEATS = 100_000;
const MAX_STEPS = 1_000_000;

/** The keywords whose schemas apply to the value itself, not to a part of it. */
const IN_PLACE = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const IN_PLACE_BY_MEMBER = ["dependentSchemas", "dependencies"];

const membersOf = (value: unknown): unknown[] => (typeof value === "object" && value ? Object.values(value) : []);

/** A value and all that is inside it. */
function partsOf(value: unknown): unknown[] {
  const parts = [value];
  for (const part of parts) for (const member of membersOf(part)) parts.push(member);
  return parts;
}

export const sizeOf = (value: unknown): number => partsOf(value).length;

/** Why a schema would take too long for any value that reaches the part at fault, if it would. */
export function repetitionIn(root: JsonSchema): string | undefined {
  const parts = partsOf(root).filter(isObject);
  const named = new Map<unknown, unknown>();
  for (const part of parts) {
    if (typeof part.$id === "string") named.set(part.$id, part);
    if (typeof part.$anchor === "string") named.set(`#${part.$anchor}`, part);
  }
  const counts = new Map<object, number>();
  function applied(part: unknown): number {
    if (!isObject(part)) return 0;
    if (counts.has(part)) return counts.get(part)!;
    // A cycle adds nothing here. It overflows the stack at once when it is applied.
    counts.set(part, 0);
    const inner = [
      named.get(part.$ref) ?? resolveRef(part.$ref, root),
      ...IN_PLACE.flatMap((keyword) => part[keyword]),
      ...IN_PLACE_BY_MEMBER.flatMap((keyword) => membersOf(part[keyword])),
    ];
    const count = inner.reduce<number>((sum, each) => sum + applied(each), 1);
    counts.set(part, count);
    return count;
  }
  if (parts.every((part) => applied(part) <= parts.length + MAX_REPEATS)) return undefined;
  return `its "$ref"s repeat more than the limit of ${MAX_REPEATS} schemas for one value. Refer to each definition once`;
}

export class TooManySteps extends UsageError {}

export type Spend = (steps: number) => void;

/** Counts the work of applying `schema` to `value`, for repetition that depends on the value. */
export function meter(schema: JsonSchema, value: unknown): Spend {
  let spent = 0;
  let limit: number | undefined;
  return (steps) => {
    if ((spent += steps) <= MAX_STEPS) return;
    limit ??= Math.max(MAX_STEPS, sizeOf(schema) * sizeOf(value));
    if (spent > limit)
      throw new TooManySteps("bad-input", `the schema's "$ref"s repeat its work past the limit of ${limit} steps`);
  };
}
