import { decodeBatch } from "../../events/batch.ts";
import type { EventOf } from "../../events/event.ts";
import { readRows, storedValuesOf } from "../../store/log.ts";
import { artifactsOf, type RunRow } from "../../store/runs.ts";
import type { Store } from "../../store/store.ts";
import type { Target } from "./target.ts";

/** A key that a fork copied from another run's call. `content` is its text, or its hash if it is a blob. */
interface NotedKey {
  readonly run: string;
  readonly ref: string;
  readonly content: string;
  readonly blob: string | undefined;
}

/** Where a target is in one run's log and artifacts. */
export interface Findings {
  /** By reference, with the hash of each that is a blob. Plans are left out, since no log can be read without its own. */
  readonly values: Map<string, string | undefined>;
  readonly artifacts: readonly string[];
  readonly inPlan: boolean;
  /** The first batch whose own text has it. */
  readonly inEventsAt: number | undefined;
  /** The content of each key that stays, because the log keeps the input that it was made from. */
  readonly keys: ReadonlySet<string>;
  /** The keys that the log holds without their inputs. Whether they stay depends on the runs that they came from. */
  readonly noted: readonly NotedKey[];
}

export function find({ db }: Store, row: RunRow, target: Target): Findings {
  const values = new Map<string, string | undefined>();
  const [plans, erased] = [new Set<string>(), new Set<string>()];
  /** Whatever could be a key, which may have been stored long before the event that makes it one. */
  const texts = new Map<string, Pick<NotedKey, "content" | "blob">>();
  const calls: { readonly input: string; readonly key: string }[] = [];
  const notes: EventOf<"effect_noted">[] = [];
  let inEventsAt: number | undefined;
  for (const logRow of readRows(db, row.no)) {
    const { body, seq } = logRow;
    if (target.text(body)) inEventsAt ??= seq;
    for (const stored of storedValuesOf(logRow)) {
      const { ref, blob, value: content = blob } = stored;
      if (stored.redacted) erased.add(ref);
      else if (target.value(stored)) values.set(ref, blob);
      else if (typeof content === "string") texts.set(ref, { content, blob });
    }
    if (!body.includes('"plan":') && !body.includes('"key":')) continue;
    for (const event of decodeBatch(body).events) {
      if ("plan" in event && event.plan !== undefined) plans.add(event.plan);
      if (event.type === "effect_noted") notes.push(event);
      if (event.type === "input_resolved" && event.key) calls.push({ input: event.input, key: event.key });
    }
  }
  // A call's key is made from its input, so it would confirm a guess at what was erased.
  for (const { input, key } of calls) {
    if (!texts.has(key) || !(values.has(input) || erased.has(input))) continue;
    values.set(key, texts.get(key)!.blob);
    texts.delete(key);
  }
  const keys = new Set(calls.flatMap(({ key }) => texts.get(key)?.content ?? []));
  const noted = notes.flatMap(({ run, key: ref }) => {
    const text = texts.get(ref);
    return text && !keys.has(text.content) ? [{ run, ref, ...text }] : [];
  });
  const inPlan = [...plans].filter((plan) => values.delete(plan)).length > 0;
  const artifacts = artifactsOf(db, row).filter((hash) => target.artifact(hash));
  return { values, inPlan, inEventsAt, artifacts, keys, noted };
}
