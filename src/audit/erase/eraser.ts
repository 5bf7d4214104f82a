import { isDamaged } from "../../domain/errors.ts";
import { readRows, storedValuesOf } from "../../store/log.ts";
import { findRun, type RunRow } from "../../store/runs.ts";
import type { Store } from "../../store/store.ts";
import type { Redaction, RedactRunOptions, Remainder } from "../upkeep.ts";
import { type Findings, find } from "./findings.ts";
import { isFinished } from "./prune.ts";
import type { Target } from "./target.ts";

const REFUSAL = JSON.stringify({ code: "refused", message: "The command was redacted." });

export interface Terms extends Pick<RedactRunOptions, "force" | "dryRun"> {
  /** Whether a live process has the run, and so its values, in memory. */
  readonly isHeld: (row: RunRow) => boolean;
}

/** Erases a target from one run after another, and keeps count of what went and what could not. */
export class Eraser {
  readonly runs = new Set<string>();
  readonly erased = { values: 0, artifacts: 0, diagnostics: 0, labels: 0, commands: 0 };
  readonly remaining: Remainder[] = [];
  /** The blobs and artifacts that were let go of, each with a run that had it. */
  readonly released = new Map<string, string>();
  private readonly keysByRun = new Map<string, Findings["keys"] | undefined>();
  private readonly store: Store;
  private readonly target: Target;
  private readonly terms: Terms;

  constructor(store: Store, target: Target, terms: Terms) {
    this.store = store;
    this.target = target;
    this.terms = terms;
  }

  visit({ id }: RunRow): void {
    const { db } = this.store;
    try {
      db.transaction(() => this.eraseFrom(findRun(db, id)!));
    } catch (error) {
      if (!isDamaged(error)) throw error;
      this.remains(id, "damaged", `It could not be searched. ${error.message} Prune the run.`);
    }
  }

  remains(run: string, where: Remainder["where"], message: string): void {
    this.remaining.push({ run, where, message });
  }

  private eraseFrom(row: RunRow): void {
    const { store, target, terms } = this;
    const { id } = row;
    const found = find(store, row, target);
    if (target.text(id) || target.text(row.plan) || target.text(row.parent ?? ""))
      this.remains(
        id,
        "id",
        "It is in the id of the run or its parent, or in its plan's name. Even pruning keeps those.",
      );
    if (found.inPlan)
      this.remains(id, "plan", "It is in the plan, which the log cannot be read without. Prune the run.");
    if (found.inEventsAt !== undefined) {
      const cause = "which the hash chain covers, as it does names given as `by`, codes and node ids";
      this.remains(id, "events", `It is in the events from ${found.inEventsAt} on, ${cause}. Prune the run.`);
    }

    const held = terms.isHeld(row);
    const mail = store.db.all<{ id: number; command: string | null; reply: string | null }>("mailOf", row);
    const letters = mail.filter(({ command, reply }) => target.text(command ?? reply ?? ""));
    const direct = found.values.size + found.artifacts.length + letters.length > 0;
    // Once a call's input is gone, nobody can tell whether the target was in it.
    for (const { run, ref, content, blob } of found.noted)
      if (!this.keysOf(run)?.has(content)) found.values.set(ref, blob);
    const needed = direct || found.values.size > 0;
    if (needed && (held || !(isFinished(row) || terms.force))) {
      const mend = held ? "Repeat this once it has ended or waits" : "Let it end, cancel it, or use force";
      const what = direct ? "it" : "the key of another run's call, whose input is erased or pruned";
      this.remains(id, "unfinished", `The run has not finished, and may need ${what}. ${mend}.`);
    } else if (needed) {
      this.eraseValues(row, found);
      this.erase(id, "artifacts", found.artifacts, (hash) => store.db.run("deleteArtifact", { no: row.no, hash }));
      this.erase(id, "commands", letters, (letter) => store.db.run("answerMail", { id: letter.id, reply: REFUSAL }));
      for (const hash of [...found.values.values(), ...found.artifacts]) if (hash) this.released.set(hash, id);
    }

    const notes = store.diagnostics.ofRun(id).filter((note) => target.diagnostic(note));
    this.erase(id, "diagnostics", notes, (note) => store.diagnostics.db.run("remove", note));
    const labels = new Map(Object.entries(JSON.parse(row.labels ?? "{}") as Record<string, string>));
    const marked = [...labels].filter((label) => label.some((text) => target.text(text)));
    this.erase(id, "labels", marked, ([name]) => {
      labels.delete(name);
      store.db.run("replaceLabels", { no: row.no, labels: JSON.stringify(Object.fromEntries(labels)) });
    });
  }

  /** The keys that a run keeps, whether or not it has been visited. One that cannot be read vouches for none. */
  private keysOf(id: string): Findings["keys"] | undefined {
    const { store, target, keysByRun } = this;
    if (keysByRun.has(id)) return keysByRun.get(id);
    const row = findRun(store.db, id);
    try {
      keysByRun.set(id, row && find(store, row, target).keys);
    } catch (error) {
      if (!isDamaged(error)) throw error;
      keysByRun.set(id, undefined);
    }
    return keysByRun.get(id);
  }

  private eraseValues(row: RunRow, { values }: Findings): void {
    const { db } = this.store;
    if (values.size === 0) return;
    this.runs.add(row.id);
    this.erased.values += values.size;
    if (this.terms.dryRun) return;
    this.store.noteErasure();
    db.run("raiseEpoch", row);
    for (const logRow of readRows(db, row.no)) {
      const stored = storedValuesOf(logRow);
      if (!stored.some(({ ref }) => values.has(ref))) continue;
      const data = stored.map((value) => (values.has(value.ref) ? { ref: value.ref, redacted: true } : value));
      db.run("replaceData", { key: logRow.key, data: JSON.stringify(data) });
    }
  }

  private erase<T>(run: string, kind: keyof Redaction["erased"], items: readonly T[], erase: (item: T) => void): void {
    if (items.length > 0) this.runs.add(run);
    this.erased[kind] += items.length;
    if (!this.terms.dryRun) for (const item of items) erase(item);
  }
}
