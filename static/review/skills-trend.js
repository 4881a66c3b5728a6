// Plots each of a trainee's skills by session date, over its thresholds.

import { colour, plotByDate } from "./dated.js";

for (const element of document.querySelectorAll(".skill-trend")) {
  const { name, dates, values, thresholds, unit } = JSON.parse(element.querySelector("script").textContent);
  const [accent, muted] = ["--accent", "--muted"].map((variable) => colour(element, variable));
  const line = { color: muted, dash: "dot", width: 1 };
  plotByDate(
    element,
    [{ name, x: dates, y: values, line: { color: accent }, marker: { size: 8 } }],
    [0, unit ? 100 : 1.1 * Math.max(...values, ...thresholds)],
    { shapes: thresholds.map((y) => ({ type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line })), margin: { t: 12, r: 15, b: 45, l: 35, pad: 6 } },
  );
}
