// A panel's plots. All panels on a page share one plotly.js, which the kernel sends to whichever asks first.

const shared = (globalThis.teachkitPlotly ??= (() => {
  const page = { id: Math.random().toString(36).slice(2) };
  page.ready = new Promise((resolve) => (page.resolve = resolve));
  return page;
})());

function initialize({ model }) {
  model.on("msg:custom", (_, [source]) => {
    if (shared.Plotly) return;
    // Run as a CommonJS module, out of sight of any loader or other plotly.js that the page has.
    const [module, theirs] = [{ exports: {} }, window.Plotly];
    new Function("module", "exports", "define", new TextDecoder().decode(source))(module, module.exports);
    shared.Plotly = module.exports.react ? module.exports : window.Plotly;
    window.Plotly = theirs;
    shared.resolve();
  });
}

const plain = (words) => words.replace(/[&<>$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function make(tag, className, parent) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

const INK = "rgb(36, 41, 46)"; // panel.css turns this into the theme's own

function traceOf(trace) {
  const [x, y] = [unpack(trace.x), unpack(trace.y)];
  const color = trace.color === "ink" ? INK : trace.color;
  const common = { x, y, name: plain(trace.pin ?? trace.name), mode: "lines", hoverinfo: "x+y+name" };
  if (trace.pin) {
    const steps = trace.kind === "bar" ? { color: "#8A919A", shape: "hvh", width: 2 } : {};
    const mode = trace.kind === "points" ? "lines+markers" : "lines";
    return { ...common, mode, line: { color, width: 1.5, dash: trace.dash, ...steps }, opacity: steps.shape ? 0.9 : 0.4 };
  }
  switch (trace.kind) {
    case "bar": {
      const group = trace.stacked ? {} : { offsetgroup: trace.name };
      const words = { hovertext: trace.names?.map(plain), hoverinfo: trace.names ? "x+y+text" : "x+y" };
      return { x, y, type: "bar", marker: { color }, ...group, ...words };
    }
    case "points": {
      const error_y = trace.error && { array: unpack(trace.error), color, thickness: 1, width: 2 };
      return { ...common, mode: "markers", marker: { color, size: 7 }, error_y };
    }
    case "guide":
      return { ...common, line: { color, width: 1.5 } };
    case "step":
      return { ...common, line: { color, width: 1.5, shape: "hvh" } };
    case "mark": {
      const marker = { symbol: "line-ew", size: x.length > 15 ? 5 : 12, line: { color, width: 1.5 } };
      return { ...common, mode: "markers", marker, offsetgroup: trace.series };
    }
    case "band": {
      // The lower edges, then the upper ones: each becomes a box as wide as its bar.
      const half = y.length / 2;
      const boxes = [...y.slice(0, half)].flatMap((low, i) => [[i + 0.5, low], [i + 1.5, low]]);
      boxes.push(...[...y.slice(half)].flatMap((high, i) => [[i + 0.5, high], [i + 1.5, high]]).reverse());
      const outline = { x: boxes.map(([at]) => at), y: boxes.map(([, level]) => level) };
      return { ...outline, mode: "none", fill: "toself", fillcolor: `${color}88`, hoverinfo: "skip" };
    }
    default: {
      const line = { color, width: x.length > 300 ? 1.3 : 2 };
      return { ...common, mode: x.length === 1 ? "markers" : "lines", line, marker: { color } };
    }
  }
}

function layoutOf(chart, traces, theme, area) {
  const empty = traces.every(({ x }) => !x.length);
  // With fixed margins and angles plotly need not measure every label, which is most of what a redraw costs.
  const unmeasured = { automargin: false, ticklabeloverflow: "allow", tickangle: 0, fixedrange: true };
  const axis = (label, format) => ({ ...unmeasured, title: { text: plain(label) }, tickformat: format });
  const lines = chart.traces.every(({ kind }) => kind === "line");
  const early = lines && traces.every(({ x }) => x.every((at) => at >= 0 && at <= 5 && Number.isInteger(at)));
  const { labels, stacked } = chart.traces.findLast(({ kind }) => kind === "bar") ?? {};
  const crowded = labels && area.clientWidth / labels.length < 7 * Math.max(...labels.map(({ length }) => length));
  const ticks = labels && { tickvals: labels.map((_, i) => i + 1), ticktext: labels.map(plain), tickangle: crowded ? -35 : 0 };
  const type = parseFloat(getComputedStyle(area).fontSize) / 14; // above 1 in lecture mode
  const [logX, logY] = chart.log.map((log) => log && { type: "log", dtick: 1, range: undefined });
  return {
    template: { layout: theme },
    width: area.clientWidth,
    height: area.clientHeight,
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { size: 11.5 * type },
    margin: { l: (chart.y_label ? 58 : 44) * type, r: 18 * type, t: 8, b: (crowded ? 56 : 42) * type },
    barmode: stacked ? "stack" : "group",
    scattermode: chart.traces.some(({ kind }) => kind === "mark") ? "group" : "overlay",
    showlegend: false,
    xaxis: { ...axis(chart.x_label, chart.x_format), range: early ? [0, 5] : chart.x_range ?? undefined, ...ticks, ...logX },
    yaxis: { ...axis(chart.y_label, chart.y_format), range: chart.y_range ?? (empty ? [0, 1] : undefined), ...logY },
  };
}

function fillLegend(legend, chart) {
  const pens = [...new Map(chart.traces.filter(({ pin }) => !pin).map((pen) => [pen.name, pen])).values()];
  const pins = new Map(chart.traces.filter(({ pin }) => pin).map(({ pin, dash }) => [dash, pin]));
  const entries = [
    ...(pens.length > 1 ? pens.map(({ name, color }) => [name, color, "solid"]) : []),
    ...[...pins].map(([dash, pin]) => [pin, "#8A919A", dash]),
  ];
  if (legend.shown === JSON.stringify(entries)) return;
  legend.shown = JSON.stringify(entries);
  legend.replaceChildren();
  for (const [name, color, dash] of entries) {
    const entry = make("span", "", legend);
    make("i", `tk-${dash}`, entry).style.color = color === "ink" ? "var(--tk-ink)" : color;
    entry.append(name);
  }
}

function render({ model, el }) {
  const grid = make("div", "tk-charts", el);
  let [cards, stale, timer] = [[], new Set(), 0];

  function addCard() {
    const card = make("figure", "tk-chart", grid);
    const head = make("figcaption", "", card);
    const [title, legend] = [make("b", "", head), make("span", "tk-legend", head)];
    const area = make("div", "tk-area", card);
    const waiting = make("span", "tk-waiting", area);
    waiting.textContent = "The plot appears when the kernel is free.";
    resizes.observe(area);
    return { card, title, legend, area, waiting, plot: make("div", "", area) };
  }

  function removeCard({ card, area, plot }) {
    resizes.unobserve(area);
    shared.Plotly?.purge(plot);
    card.remove();
  }

  // One plot at a time, resting twice as long as it took, so that the world gets its frames in between.
  function drawNext() {
    timer = 0;
    const began = performance.now();
    const [index] = stale;
    stale.delete(index);
    const [chart, card] = [model.get("charts")[index], cards[index]];
    if (chart && card.area.clientWidth) {
      const traces = chart.traces.map((trace) => traceOf(trace));
      card.waiting.remove();
      shared.Plotly.react(card.plot, traces, layoutOf(chart, traces, model.get("theme"), card.area), {
        displayModeBar: false,
      });
    }
    if (stale.size) timer = setTimeout(drawNext, card?.plot.drawn ? 15 + 2 * (performance.now() - began) : 0);
    if (card) card.plot.drawn = true;
  }

  function update() {
    const charts = model.get("charts");
    cards.splice(charts.length).forEach(removeCard);
    while (cards.length < charts.length) cards.push(addCard());
    grid.dataset.count = charts.length;
    charts.forEach((chart, index) => {
      if (cards[index].title.textContent !== chart.title) cards[index].title.textContent = chart.title;
      const bars = chart.traces.filter(({ kind, pin }) => kind === "bar" && !pin).flatMap(({ x }) => [...unpack(x)]);
      cards[index].card.classList.toggle("tk-crowded", bars.length > 100);
      fillLegend(cards[index].legend, chart);
      stale.add(index);
    });
    if (shared.Plotly && stale.size) timer ||= setTimeout(drawNext);
    else if (charts.length && !grid.asked) {
      grid.asked = true;
      model.send({ plotly_for: shared.id });
      shared.ready.then(update);
    }
  }

  const resizes = new ResizeObserver(() => requestAnimationFrame(update));
  model.on("change:charts", update);
  update();

  return () => {
    clearTimeout(timer);
    cards.forEach(removeCard);
  };
}

export default { initialize, render };
