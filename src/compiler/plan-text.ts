import { defaultLimits, type Limits, tooManyNodes } from "../domain/limits.ts";
import type { Problem } from "../domain/problem.ts";
import { parseJson } from "./json-text.ts";
import { pastingFlaw } from "./pasted-text.ts";
import { inFileOrder, type Parsed, type PlanSource, TextSource } from "./source.ts";
import { listedNodes } from "./yaml-count.ts";
import { parseYaml } from "./yaml-text.ts";

export type { PlanSource };

export interface ParsedText {
  /** Absent if there is a problem. */
  readonly document: unknown;
  readonly source: PlanSource;
  readonly problems: Problem[];
}

/** Reads a plan. A file named `*.json` must be JSON; any other may be JSON or YAML. It never throws. */
export const parsePlanText = (text: string, file: string, limits?: Partial<Limits>): ParsedText =>
  read(text, file, "planBytes", limits);

/** Reads any JSON or YAML value, such as a run's input, in the same way. */
export const parseDataText = (text: string, file: string, limits?: Partial<Limits>): ParsedText =>
  read(text, file, "valueBytes", limits);

function read(
  whole: string,
  file: string,
  limit: "planBytes" | "valueBytes",
  limits: Partial<Limits> = {},
): ParsedText {
  // YAML counts a lone CR as a line end, but its parser does not.
  const text = whole.replace(/^\ufeff/, "").replace(/\r(?!\n)/g, "\n");
  const { value, flaws, span } = parse(text, file, limit, limits);
  const source = new TextSource(file, text, span);
  const [first] = flaws;
  const cause = (first?.code === "bad-json" || first?.code === "bad-yaml") && pastingFlaw(text, first);
  const problems = (cause ? [cause] : flaws)
    .map(
      ({ code, offset, message }): Problem => ({
        code,
        severity: "error",
        message,
        path: [],
        ...source.positionAt(offset),
      }),
    )
    .sort(inFileOrder);
  return { document: problems.length > 0 ? undefined : value, source, problems };
}

const refusal = (code: string, message: string): Parsed => ({
  value: undefined,
  flaws: [{ code, offset: 0, message }],
  span: () => ({ offset: 0 }),
});

function parse(text: string, file: string, limit: "planBytes" | "valueBytes", limits: Partial<Limits>): Parsed {
  const maxBytes = limits[limit] ?? defaultLimits[limit];
  const maxDepth = limits.valueDepth ?? defaultLimits.valueDepth;
  if (text.length > maxBytes || (text.length * 3 > maxBytes && new TextEncoder().encode(text).length > maxBytes)) {
    return refusal(
      "too-large",
      `The file is larger than the limit of ${maxBytes} bytes. Shrink it, or raise limits.${limit}.`,
    );
  }
  if (text.includes("\0")) return refusal("bad-encoding", "The file is binary or UTF-16. Save it as UTF-8 text.");
  if (text.trim() === "") return refusal("empty-file", "The file is empty.");
  if (/\.json$/i.test(file)) return parseJson(text, maxDepth);
  // JSON is YAML too, but the YAML parser is far slower.
  const json = /^\s*[[{]/.test(text) ? parseJson(text, maxDepth) : undefined;
  if (json?.flaws.every((flaw) => flaw.code !== "bad-json")) return json;
  const maxNodes = limits.planNodes ?? defaultLimits.planNodes;
  const nodes = limit === "planBytes" ? listedNodes(text) : 0;
  return nodes > maxNodes ? refusal("too-large", tooManyNodes(nodes, maxNodes)) : parseYaml(text, maxDepth, maxBytes);
}
