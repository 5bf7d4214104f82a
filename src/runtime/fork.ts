import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import { randomInt } from "node:crypto";
import { UsageError } from "../domain/errors.ts";
import { isObject } from "../domain/json.ts";
import * as Is from "../domain/option-rules.ts";
import type { Batch } from "../events/batch.ts";
import { fold } from "../projections/fold.ts";
import { show } from "../reading/describe.ts";
import type { RunRecord } from "../reading/reader.ts";
import { ChainReader, readRows, storedValuesOf } from "../store/log.ts";
import { findRun, lineageOf, type RunRow } from "../store/runs.ts";
import { Values } from "../store/values.ts";
import type { ForkOptions } from "./api.ts";
import { AT } from "./controls.ts";
import { type Task, task } from "./effectful.ts";
import type { Engine } from "./engine.ts";
import { asInput } from "./faults.ts";
import { forkEvents, momentOf, type Relative } from "./fork-events.ts";
import type { LiveRun } from "./live-run.ts";
import { newId, RUN_OPTIONS } from "./start.ts";

const RULES: Record<keyof ForkOptions, Is.Rule> = {
  at: AT,
  before: ["the path of an instance", Is.isText],
  input: Is.ANYTHING,
  outputs: ["an object of values by instance", isObject],
  plan: Is.ANYTHING,
  budget: Is.BUDGET,
  id: RUN_OPTIONS.id,
  labels: RUN_OPTIONS.labels,
};

const taken = (id: string): UsageError => new UsageError("id-taken", `The id "${id}" is taken. Use another id.`);

/** A fork's log starts with a copy of its parent's, and goes on with a new plan version into which that carries over. */
export function fork(engine: Engine, parentId: string, options: ForkOptions): Task<LiveRun> {
  return Effect.flatMap(
    task(() => asInput(() => create(engine, parentId, options))),
    (live) =>
      Effect.flatMap(Deferred.await(live.stored), (stored) =>
        stored ? Effect.succeed(live) : Effect.fail(taken(live.id)),
      ),
  );
}

function create(engine: Engine, parentId: string, options: ForkOptions): LiveRun {
  const { reader, host, store, plans, leases } = engine;
  engine.expectOpen();
  Is.checkOptions("fork", options, RULES);
  const row = reader.row(parentId);
  if (row.archive) throw new UsageError("bad-input", `Run "${parentId}" was imported, and is never run or forked.`);
  host.secrets.expectNoneIn(options.id);
  const id = options.id ?? newId(host.clock.now());
  if (engine.live.has(id) || findRun(store.db, id)) throw taken(id);

  const parent = relativeOf(reader.load(row));
  const values = new Values(store.blobs);
  const prefix = copyPrefix(engine, row, momentOf(parent, options), values);
  const put = (value: unknown, name: string): string => values.put(host.encode(value, name));
  const record = { id, state: fold(prefix, reader.graphSource(values)), values, put };
  const rows = lineageOf(store.db, row);
  const unsure = rows.some(({ endedAt, archive }) => endedAt === null || archive !== null);
  // One at a time, so that a large family is never in memory at once.
  function* lineage(): Generator<Relative> {
    for (const each of rows)
      if (each.archive === null) yield each.id === parentId ? parent : relativeOf(reader.load(each));
  }
  const made = { host, owner: leases.owner, seed: randomInt(2 ** 31) };
  const events = forkEvents({ ...record, ...made, parent, lineage: lineage(), unsure }, plans, options);

  const labels = options.labels ? host.encode(options.labels, "labels").text : row.labels;
  const origin = { labels, parent: parentId, lineage: row.lineage ?? row.no };
  const live = engine.hold(record, { no: undefined, epoch: 1, head: id, origin, prefix }, { type: "fork", events });
  live.syncNext = true;
  return live;
}

const relativeOf = ({ id, state, values }: RunRecord): Relative => ({ id, state, read: (ref) => show(values, ref) });

function copyPrefix({ store }: Engine, { id, no }: RunRow, at: number, values: Values): Batch[] {
  const chain = new ChainReader(id);
  const prefix: Batch[] = [];
  for (const row of readRows(store.db, no)) {
    if (row.seq > at) break;
    const batch = chain.next(row);
    values.inherit(storedValuesOf(row));
    prefix.push({ ...batch, events: batch.events.slice(0, at - batch.seq + 1) });
  }
  return prefix;
}
