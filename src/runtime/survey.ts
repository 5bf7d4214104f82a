import * as Effect from "effect/Effect";
import { isDamaged } from "../domain/errors.ts";
import { describeRequests } from "../reading/describe.ts";
import type { RequestView } from "../reading/views.ts";
import { findRun, type RunRow, unfinishedRuns } from "../store/runs.ts";
import type { RequestsFilter } from "./api.ts";
import { recordOf } from "./controls.ts";
import { type Task, task } from "./effectful.ts";
import type { Engine } from "./engine.ts";
import { SLICE_MS } from "./loop.ts";

/** Visits the unfinished runs, oldest first, until `visit` returns true. It lets the event loop turn as it goes. */
const eachUnfinished = Effect.fnUntraced(function* (engine: Engine, visit: (row: RunRow) => boolean | void) {
  const rows = yield* task(() => (engine.expectOpen(), unfinishedRuns(engine.store.db)));
  let until = performance.now() + SLICE_MS;
  for (const row of rows) {
    // One damaged run must not keep the rest from being seen. Asking for it by its id gives the error.
    const visited = Effect.catchIf(
      task(() => (engine.expectOpen(), visit(row))),
      isDamaged,
      () => Effect.void,
    );
    if (yield* visited) return;
    if (performance.now() < until) continue;
    yield* Effect.yieldNow;
    until = performance.now() + SLICE_MS;
  }
});

/** Picks up every unfinished run that this process can serve and no other is looking after. Gives their ids. */
export function resumeAll(engine: Engine): Task<string[]> {
  const { leases, host, reader, store, watch } = engine;
  const ids: string[] = [];
  const visit = ({ id }: RunRow): void => {
    // Read again, since time has passed and the claim goes by the row's epoch.
    const row = findRun(store.db, id)!;
    if (host.options.passive || row.endedAt !== null || row.archive || leases.otherOwner(row)) return;
    if (!engine.live.has(id) && !host.canServe(reader.load(row).state.version?.graph)) return;
    if (row.status === "waiting" && !row.held && row.wakeAt! > host.clock.now()) {
      leases.keep(row);
      watch.keep(row.wakeAt!);
    } else if (!engine.attach(row, "run")) return;
    ids.push(id);
  };
  return Effect.as(eachUnfinished(engine, visit), ids);
}

/** The open requests of every run, oldest run first. */
export function inbox(engine: Engine, { kind, limit = Infinity }: RequestsFilter): Task<RequestView[]> {
  const requests: RequestView[] = [];
  const visit = (row: RunRow): boolean => {
    if (row.requests === 0) return false;
    const now = engine.host.clock.now();
    for (const request of describeRequests(recordOf(engine, row.id))) {
      if (request.expiresAt > now && (kind ?? request.kind) === request.kind && requests.length < limit)
        requests.push(request);
    }
    return requests.length >= limit;
  };
  return Effect.as(eachUnfinished(engine, visit), requests);
}
