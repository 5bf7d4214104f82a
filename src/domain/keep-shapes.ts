const kept: object[] = [];

/**
 * When V8 collects garbage while a class has no instance, it drops all the code that it compiled for that class, so a
 * host that idles between runs would start each one cold. An instance that holds nobody's data prevents that.
 * It is of no further use, since its numbers are erased.
 */
export function keepShapes(...blanks: readonly object[]): void {
  for (const blank of blanks as readonly Record<string, unknown>[]) {
    // Otherwise V8 replaces the shape when a member that began as a small integer first holds a double.
    for (const [member, { value }] of Object.entries(Object.getOwnPropertyDescriptors(blank)))
      if (typeof value === "number") blank[member] = undefined;
    kept.push(blank);
  }
}
