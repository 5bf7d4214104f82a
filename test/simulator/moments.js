import { ok } from "node:assert";
import { fold } from "../../dist/projections/fold.js";

/** Cheap enough for every event: the run's counters, its spend, and where each instance stands. */
function outlineOf({
  seq,
  at,
  status,
  activeMs,
  planVersion,
  account: { spent, reserved },
  jobs,
  requests,
  instances,
}) {
  let hash = 0;
  for (const instance of instances.values())
    hash = (Math.imul(hash, 31) + instance.seq * 64 + instance.state.length + instance.attempts * 17) | 0;
  return `${seq} ${at} ${status} ${activeMs} ${planVersion} ${spent.microUsd} ${reserved.microUsd} ${jobs.size} ${requests.size} ${hash}`;
}

/** The plan's graph, which never changes; the scheduler's listener; and an index that is filled on first use. */
const LEFT_OUT = new Set(["graph", "graphOf", "node", "block", "watcher", "candidates"]);

/** Every member at every depth. */
function pictureOf(state) {
  const seen = new Map();
  return JSON.stringify(state, (key, value) => {
    if (LEFT_OUT.has(key)) return undefined;
    if (typeof value !== "object" || !value) return value;
    if (value instanceof Map || value instanceof Set) return [...value];
    // Only instances and frames close cycles. Events are shared in one state and copied in the other.
    if (!(value.node || value.block)) return value;
    if (seen.has(value)) return seen.get(value);
    seen.set(value, seen.size);
    return value;
  });
}

/** What the live state was after each event, to hold the log to. */
export class Moments {
  bySeq = new Map();

  constructor(thorough) {
    this.describe = thorough ? pictureOf : outlineOf;
  }

  /** Gives the map into which this run's moments go, until a commit covers them. */
  watch(run) {
    const pending = new Map();
    const emit = run.emit.bind(run);
    run.emit = (...given) => {
      emit(...given);
      pending.set(run.state.seq, this.describe(run.state));
    };
    return pending;
  }

  commit(pending) {
    for (const [seq, moment] of pending) this.bySeq.set(seq, moment);
    pending.clear();
  }

  check(state) {
    ok(
      this.describe(state) === this.bySeq.get(state.seq),
      "the log gives another state than the run had at that moment",
    );
  }

  /** As `state({ at })` reads it. */
  checkReadAt(log, graphOf, seq) {
    const state = fold(log, graphOf, seq);
    ok(state.seq === seq, "the fold stopped at another event");
    this.check(state);
  }
}
