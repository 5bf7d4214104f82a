// The harness's options, for all three interfaces.
import { scriptedModel } from "../../lib/testing.js";
import { ActionError } from "../lib/product.mjs";
import { actions, shapes } from "../lib/shapes.mjs";

const seen = new Set();
function failOnce({ x }, { runId, instance }) {
  if (seen.delete(`${runId} ${instance}`)) return x + 1;
  seen.add(`${runId} ${instance}`);
  throw new ActionError("Not yet.", { retryable: true });
}

/** Calls a tool until it has had as many turns as its goal names. */
const main = scriptedModel(({ prompt }) => {
  main.requests.length = 0;
  const turn = prompt.filter(({ role }) => role === "tool").length + 1;
  const turns = Number(/Take (\d+)/.exec(JSON.stringify(prompt.slice(0, 2)))?.[1] ?? 0);
  return turn < turns ? { calls: [{ tool: "work", input: { x: turn } }] } : "Done.";
});

export default {
  actions: [
    ...actions,
    { name: "send", effect: "write", run: async ({ x }) => x + 1, undo: async () => {} },
    { name: "lose", effect: "write", run: () => Promise.reject(new Error("No answer came.")) },
    { name: "flaky", effect: "read", run: failOnce },
  ],
  planner: ({ goal }) => goal && shapes.chain(Number.parseInt(goal, 10)).plan,
  models: { main: { model: main, maxInputTokens: 1e6 } },
};
