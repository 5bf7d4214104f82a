/** The indent and the rest of each line that is neither blank nor a comment. */
const LINES = /(?<![^\n])( *)([^\s#][^\n]*)/g;

/**
 * How many nodes a YAML plan has at least, without its tree: the dashes of a block list under a top-level `nodes`.
 * Whatever continues an item, a text too, is indented further than its dash.
 */
export function listedNodes(text: string): number {
  let [isBlock, isInside, count] = [false, false, 0];
  let column: number | undefined;
  for (const [, indent, line] of text.matchAll(LINES)) {
    if (isInside) {
      if (indent!.length > (column ??= indent!.length)) continue;
      if (indent!.length < column || !/^-(\s|$)/.test(line!)) break;
      count++;
    } else if (isBlock || !/^---\s*$/.test(line!)) {
      // In a document that starts with a brace or a quote, indents mean nothing.
      if (!(isBlock ||= /^\w/.test(line!))) break;
      isInside = indent === "" && /^nodes:(\s+#|\s*$)/.test(line!);
    }
  }
  return count;
}
