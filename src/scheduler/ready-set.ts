import { isFree } from "../domain/budget.ts";
import { Heap } from "../domain/heap.ts";
import type { Instance } from "../projections/instance.ts";
import { InstanceSet } from "./instance-set.ts";

/** The longest remaining path goes first, with ties in plan order. */
export function goesBefore(a: Instance, b: Instance): boolean {
  const lead = a.node.rank + a.frame.rank - b.node.rank - b.frame.rank;
  return lead === 0 ? planOrder(a, b) < 0 : lead > 0;
}

function planOrder(a: Instance, b: Instance): number {
  if (a.frame === b.frame) return a.node.index - b.node.index;
  if (a.frame.scope === b.frame.scope) return a.frame.index - b.frame.index;
  const deeper = depthOf(a) - depthOf(b);
  return planOrder(deeper >= 0 ? a.frame.scope! : a, deeper <= 0 ? b.frame.scope! : b);
}

const depthOf = ({ frame }: Instance): number => (frame.scope ? depthOf(frame.scope) + 1 : 0);

/**
 * The calls that only lack a slot. An action with a price or a pool has a lane of its own, so that when its first call
 * is refused, the rest of that lane is passed over without being looked at.
 */
export class ReadySet {
  private readonly members = new InstanceSet();
  private readonly lanes = new Map<string, Heap<Instance>>();

  get size(): number {
    return this.members.size;
  }

  add(instance: Instance): void {
    const name = laneOf(instance);
    let lane = this.lanes.get(name);
    if (!lane) this.lanes.set(name, (lane = new Heap(goesBefore)));
    lane.push(instance);
    this.members.add(instance);
  }

  delete(instance: Instance): void {
    this.members.delete(instance);
  }

  first(closedLanes: readonly string[]): Instance | undefined {
    let best: Instance | undefined;
    for (const [name, lane] of this.lanes) {
      while (lane.size > 0 && !this.members.has(lane.peek()!)) lane.pop();
      const head = lane.peek();
      if (head && (!best || goesBefore(head, best)) && !closedLanes.includes(name)) best = head;
    }
    return best;
  }
}

export function laneOf({ node }: Instance): string {
  const { name, maxCost, pool, quotes } = node.call!.action;
  if (pool === undefined && !quotes && (!maxCost || isFree(maxCost))) return "";
  // A `reserve` node draws on its own share, so it may fit where its lane does not.
  return node.call!.reserve ? `${name} ${node.id}` : name;
}
