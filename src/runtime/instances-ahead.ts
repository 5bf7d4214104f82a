import type { Node } from "../domain/graph.ts";
import { isList, type Json } from "../domain/json.ts";
import type { Instance } from "../projections/instance.ts";
import { Unresolved } from "../reading/resolver.ts";
import type { LiveRun } from "./live-run.ts";

/**
 * Whether a foreach that is about to start cannot succeed within the run's limit on instances. All that its body reads
 * is final by now, so the lists of the foreach nodes nested straight inside it are known.
 */
export function outgrowsRun({ resolver, state }: LiveRun, outer: Instance, items: readonly Json[]): boolean {
  let room = state.started.maxInstances - state.instances.size;
  // A scope whose output is given opens no frames.
  const allOpen = state.given.size === 0 && state.earlier.size === 0;

  function listOf({ input, scope }: Node, item: Json): readonly Json[] {
    try {
      const list = resolver.listAhead(outer, input!, item);
      return isList(list) && scope?.frames === "items" && list.length <= scope.max ? list : [];
    } catch (error) {
      if (error instanceof Unresolved) return [];
      throw error;
    }
  }

  function overflows({ scope }: Node, list: readonly Json[]): boolean {
    if ((room -= list.length) < 0) return true;
    // A foreach that outlives its failed items succeeds without their instances.
    if (!allOpen || scope?.frames !== "items" || scope.onItemFailure !== "fail") return false;
    const body = scope.body.nodes[0]!;
    if (body.scope?.frames === "once") return (room -= list.length * body.scope.body.nodes.length) < 0;
    return body.scope?.frames === "items" && list.some((item) => overflows(body, listOf(body, item)));
  }

  return overflows(outer.node, items);
}
