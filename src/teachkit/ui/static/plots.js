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

function traceOf(trace) {
  const [x, y] = [unpack(trace.x), unpack(trace.y)];
  const common = { x, y, name: plain(trace.name), text: trace.names?.map(plain), textposition: "none" };
  if (trace.pin) {
    const line = { color: trace.kind === "bar" ? "#8A919A" : trace.color, width: 1.5, dash: trace.dash };
    if (trace.kind === "bar") Object.assign(line, { shape: "hvh", width: 2 });
    const opacity = trace.kind === "bar" ? 0.9 : 0.4;
    return { x, y, mode: "lines", line, opacity, name: plain(trace.pin), hoverinfo: "x+y+name" };
  }
  if (trace.kind === "bar") return { ...common, type: "bar", marker: { color: trace.color }, hoverinfo: "x+y+text" };
  const line = { color: trace.color, width: x.length > 300 ? 1.3 : 2 };
  return { ...common, mode: x.length === 1 ? "markers" : "lines", line, marker: { color: trace.color } };
}

function layoutOf(chart, traces, theme, area) {
  const empty = traces.every(({ x }) => !x.length);
  // With fixed margins and angles plotly need not measure every label, which is most of what a redraw costs.
  const unmeasured = { automargin: false, ticklabeloverflow: "allow", tickangle: 0, fixedrange: true };
  const axis = (label, format) => ({ ...unmeasured, title: { text: plain(label) }, tickformat: format });
  const lines = chart.traces.every(({ kind }) => kind === "line");
  const early = lines && traces.every(({ x }) => x.every((at) => at >= 0 && at <= 5 && Number.isInteger(at)));
  return {
    template: { layout: theme },
    width: area.clientWidth,
    height: area.clientHeight,
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { size: 11.5 },
    margin: { l: chart.y_label ? 58 : 44, r: 18, t: 8, b: 42 },
    showlegend: false,
    xaxis: { ...axis(chart.x_label, chart.x_format), range: early ? [0, 5] : chart.x_range ?? undefined },
    yaxis: { ...axis(chart.y_label, chart.y_format), range: chart.y_range ?? (empty ? [0, 1] : undefined) },
  };
}

function fillLegend(legend, chart) {
  const pens = chart.traces.filter(({ pin }) => !pin);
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
    make("i", `tk-${dash}`, entry).style.color = color;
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
      const traces = chart.traces.map(traceOf);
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
