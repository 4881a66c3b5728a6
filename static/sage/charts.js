// Draws each [data-chart] from the plotly figure inside it. The stylesheet colours its text.

const CLEAR = "rgba(0,0,0,0)";

/** As a file for a paper: on white, with its title and legend inside it. */
async function download(chart, title) {
  const layout = structuredClone(chart.layout);
  const { template } = layout;
  Object.assign(template.layout, { paper_bgcolor: "white", showlegend: chart.data.length > 1, font: { family: "sans-serif", size: 12, color: "black" } });
  Object.assign(layout, { title: { text: title.replaceAll("<", "&lt;"), x: 0.01, font: { size: 14 } }, margin: { t: 44, r: 24, b: 24, l: 24 } });
  const href = await Plotly.toImage({ data: chart.data, layout }, { format: "svg", width: 720, height: chart.offsetHeight + 80 });
  Object.assign(document.createElement("a"), { href, download: `${title}.svg` }).click();
}

function offerDownload(chart) {
  const caption = chart.closest("figure")?.querySelector("figcaption b");
  if (!caption) return;
  const title = caption.textContent;
  const button = Object.assign(document.createElement("button"), { type: "button", className: "small quiet", textContent: "SVG", ariaLabel: `SVG of ${title}` });
  button.addEventListener("click", () => download(chart, title));
  caption.after(button);
}

function draw() {
  for (const element of document.querySelectorAll("[data-chart]:not(.js-plotly-plot)")) {
    const { data, layout } = JSON.parse(element.querySelector("script").textContent);
    const axis = { automargin: true, fixedrange: true, zeroline: false, gridcolor: "rgba(128,128,128,0.25)" };
    const template = {
      layout: {
        font: { family: getComputedStyle(element).fontFamily, size: 12 },
        paper_bgcolor: CLEAR,
        plot_bgcolor: CLEAR,
        margin: { t: 8, r: 20, b: 8, l: 8, pad: 4 },
        showlegend: false, // the page has its own, which wraps on a narrow screen
        xaxis: axis,
        yaxis: axis,
      },
    };
    element.style.height = `${layout.height}px`;
    Plotly.newPlot(element, data, { ...layout, template }, { displayModeBar: false, responsive: true });
    offerDownload(element);
  }
}

draw();
document.addEventListener("htmx:afterSwap", draw);
document.addEventListener("htmx:beforeCleanupElement", ({ target }) => {
  if (target.matches?.("[data-chart]")) Plotly.purge(target);
});
