// The two LangGraph adapters. They must get the copy of LangGraph that the product loads, not the peer's.
import { langGraphAgent, planRunnable } from "../../lib/langgraph.js";
import { createReactAgent } from "../../node_modules/@langchain/langgraph/dist/prebuilt/index.js";
import { expectSuccess, timed, withHarness } from "../lib/sections.mjs";
import config from "./config.mjs";
import { features } from "./features.mjs";

const runtimes = { react: langGraphAgent(({ model, tools }) => createReactAgent({ llm: model, tools })) };
const invoke = ({ plan }) =>
  withHarness({ ...config, runtimes }, (harness) =>
    timed(async () => expectSuccess(await planRunnable(harness, plan).invoke({}))),
  );

export const adapters = {
  "chain, as a runnable": (count) => invoke(features.chain(count)),
  "LangGraph agent turns ÷ 10": (count) => {
    const job = features["agent turns ÷ 10"](count);
    job.plan.nodes[0].runtime = "react";
    return invoke(job);
  },
};
