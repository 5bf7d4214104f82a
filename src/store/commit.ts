import type { DiagnosticRow } from "./diagnostics.ts";
import type { LogRow } from "./log.ts";
import type { RunRow, RunSummaryColumns } from "./runs.ts";
import type { Store } from "./store.ts";
import type { Unsaved } from "./values.ts";

/** One run's share of a commit. */
export interface Change {
  /** Absent for a run that is not stored yet, which gives `create` and `summary` instead. */
  readonly no: number | undefined;
  readonly epoch: number;
  readonly create: Pick<RunRow, "id" | "labels" | "startedAt" | "parent" | "lineage"> | undefined;
  readonly summary: RunSummaryColumns | undefined;
  readonly rows: readonly LogRow[];
  readonly saved: ReadonlySet<Unsaved>;
  readonly diagnostics: readonly DiagnosticRow[];
  readonly replies: readonly { readonly id: number; readonly reply: string }[];
}

/**
 * Writes the changes of any number of runs in one transaction, with one sync if asked. Gives each run's number, or
 * `undefined` where nothing was written because another process owns the run now, or has created it first.
 */
export function commit(store: Store, changes: readonly Change[], sync: boolean): (number | undefined)[] {
  // First, so that the log never refers to a diagnostic that was not stored.
  if (changes.some((change) => change.diagnostics.length > 0)) {
    store.diagnostics.write(changes.flatMap((change) => change.diagnostics));
  }
  store.db.setSync(sync);
  const [only] = changes;
  if (changes.length === 1 && isOneStatement(only!)) return [write(store, only!)];
  return store.db.transaction(() => changes.map((change) => write(store, change)));
}

function isOneStatement({ rows, summary, replies, saved }: Change): boolean {
  for (const { large } of saved) if (large) return false;
  return rows.length === 1 && !summary && replies.length === 0;
}

function write({ db, blobs }: Store, change: Change): number | undefined {
  const { epoch, create, summary, rows } = change;
  let { no } = change;
  if (create) {
    const { changes, lastInsertRowid } = db.run("insertRun", Object.assign({ epoch }, summary, create));
    if (!changes) return undefined;
    no = Number(lastInsertRowid);
  } else if (summary) {
    if (!db.run("updateRun", Object.assign({ no, epoch }, summary)).changes) return undefined;
  } else if (rows.length === 0 && !db.get("holdsRun", { no, epoch })) return undefined;

  for (const { seq, body, hash, data } of rows) {
    if (!db.run("append", { no, epoch, seq, body, hash, data }).changes) return undefined;
  }
  for (const { large } of change.saved) if (large) blobs.insert(large.hash, large.text);
  for (const reply of change.replies) db.run("answerMail", reply);
  return no;
}
