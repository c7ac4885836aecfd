// The world's canvas. It paints only the newest frame, and then tells the kernel, which waits if it is far ahead.

// Asking makes the browser lay out the page, so this is read only when the size or the theme changes.
function lookOf(canvas) {
  const style = getComputedStyle(canvas);
  const themed = new Map(["ink", "faint", "paper"].map((name) => [name, style.getPropertyValue(`--tk-${name}`)]));
  return { themed, font: style.fontFamily, width: canvas.clientWidth };
}

function viewOf(frame, look) {
  const [[left, right], [bottom, top], [width, height]] = [frame.x, frame.y, frame.size];
  return {
    x: (x) => ((x - left) / (right - left)) * width,
    y: (y) => ((top - y) / (top - bottom)) * height,
    color: (name) => look.themed.get(name) ?? name,
    font: look.font,
    zoom: (look.width || width) / width,
    hovers: [],
  };
}

// Sliders come from ipywidgets without a name for screen readers.
function nameSliders(panel) {
  for (const slider of panel?.querySelectorAll(".widget-slider") ?? []) {
    slider.querySelector("[role=slider]")?.setAttribute("aria-label", slider.querySelector("label").textContent);
  }
}

function initialize({ model }) {
  model.on("msg:custom", (message, [content]) => {
    const link = Object.assign(document.createElement("a"), { download: message.download });
    link.href = URL.createObjectURL(new Blob([content], { type: "text/csv" }));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  });
}

function render({ model, el }) {
  const world = Object.assign(document.createElement("div"), { className: "tk-world", hidden: true });
  const canvas = world.appendChild(document.createElement("canvas"));
  const tip = world.appendChild(Object.assign(document.createElement("div"), { className: "tk-tip", hidden: true }));
  canvas.setAttribute("role", "img");
  el.append(world);
  const pen = canvas.getContext("2d");
  let [request, acknowledged, hovers, ghosts, mouse, look] = [0, -Infinity, [], [], null, null];

  function paintLayer(view, layer, opacity) {
    pen.save();
    pen.globalAlpha = opacity;
    PAINTERS[layer.kind](pen, view, layer);
    pen.restore();
  }

  function paintWorld(frame) {
    const [width, height] = frame.size;
    if (world.hidden) {
      world.hidden = false;
      el.style.setProperty("--tk-width", `${width}px`);
      canvas.style.aspectRatio = `${width} / ${height}`;
      canvas.setAttribute("aria-label", frame.description);
    }
    look ??= lookOf(canvas);
    const scale = ((look.width || width) * devicePixelRatio) / width;
    const pixels = [Math.round(width * scale), Math.round(height * scale)];
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.clearRect(0, 0, width + 1, height + 1);

    const view = viewOf(frame, look);
    for (const layer of frame.layers) paintLayer(view, layer, 1);
    const now = performance.now();
    ghosts = ghosts.filter(({ until }) => until > now);
    for (const { layer, until } of ghosts) paintLayer(view, layer, (until - now) / (1000 * layer.linger));
    if (ghosts.length) repaint();
    hovers = view.hovers;
    showTip();
    canvas.dataset.tick = frame.tick;
  }

  function showTip() {
    const scale = canvas.width / look?.width;
    const under = mouse && hovers.findLast(({ path }) => pen.isPointInPath(path, mouse.x * scale, mouse.y * scale));
    tip.hidden = !under;
    if (!under) return;
    tip.textContent = under.hover;
    tip.style.left = `${mouse.x + (mouse.x < canvas.clientWidth / 2 ? 14 : -8 - tip.offsetWidth)}px`;
    tip.style.top = `${mouse.y + (mouse.y < canvas.clientHeight / 2 ? 14 : -8 - tip.offsetHeight)}px`;
  }

  function paint() {
    request = 0;
    const frame = model.get("frame");
    if (frame.layers) paintWorld(frame);
    // Every message to the kernel makes JupyterLab redraw its toolbar twice, so most frames go unmentioned.
    if (frame.number - acknowledged >= 4) model.send({ seen: (acknowledged = frame.number) });
  }

  function repaint() {
    request ||= requestAnimationFrame(paint);
  }

  let last = model.get("frame");
  model.on("change:frame", () => {
    const frame = model.get("frame");
    const leaving = frame.tick > last.tick ? last.layers.filter((layer) => layer.linger) : [];
    if (frame.tick < last.tick) ghosts = [];
    ghosts = [...ghosts, ...leaving.map((layer) => ({ layer, until: performance.now() + 1000 * layer.linger }))];
    last = frame;
    repaint();
  });
  canvas.onpointermove = canvas.onpointerdown = (event) => {
    mouse = { x: event.offsetX, y: event.offsetY };
    showTip();
  };
  canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => {
    const { clickable, x, y } = model.get("frame");
    const along = ([from, to], share) => from + share * (to - from);
    if (clickable) model.send({ click: [along(x, offsetX / canvas.clientWidth), along(y, 1 - offsetY / canvas.clientHeight)] });
  });
  canvas.onpointerleave = () => {
    mouse = null;
    showTip();
  };

  function lookAgain() {
    look = null;
    nameSliders(el.closest(".tk-panel"));
    repaint();
  }
  const resizes = new ResizeObserver(lookAgain);
  resizes.observe(el);
  const themes = new MutationObserver(lookAgain);
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  repaint();

  return () => {
    resizes.disconnect();
    themes.disconnect();
    cancelAnimationFrame(request);
    model.send({ gone: true });
  };
}

export default { initialize, render };
