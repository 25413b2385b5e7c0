import { expect, test } from "vitest";
import { formatAgo, formatBytes, formatCountdown, formatDuration } from "./format";

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [1000, "1.0 kB"],
  [10_189, "10 kB"],
  [999_600, "1.0 MB"],
  [612 * 2 ** 20, "642 MB"],
  [1.4e9, "1.4 GB"],
])("%d bytes read as %s", (bytes, text) => expect(formatBytes(bytes)).toBe(text));

test.each([
  [0.04, "0.0 ms"],
  [9.96, "10 ms"],
  [999.7, "1.0 s"],
  [61_000, "1:01"],
])("%d ms read as %s", (ms, text) => expect(formatDuration(ms)).toBe(text));

test("a countdown never goes below zero, and shows hours only when it has some", () => {
  expect([-5000, 581_000, 3_600_000].map(formatCountdown)).toEqual(["0:00", "9:41", "1:00:00"]);
});

test("a time slightly ahead of this clock is now", () => {
  expect([formatAgo(1000, 0), formatAgo(0, 150_000)]).toEqual(["now", "2 minutes ago"]);
});
