// How each kind of layer is painted. `view` turns the world's coordinates into pixels, and names into colours.

function items(layer) {
  const columns = Object.entries(layer).map(([name, value]) => [name, unpack(value)]);
  return Array.from({ length: layer.count }, (_, i) => {
    const item = {};
    for (const [name, value] of columns) item[name] = value !== null && typeof value === "object" ? value[i] : value;
    return item;
  }).filter((item) => Number.isFinite(item.x) && Number.isFinite(item.y));
}

const PAINTERS = {
  Turtles(pen, view, layer) {
    const scale = pen.getTransform().a;
    pen.resetTransform();
    for (const { x, y, shape, size, color, outline } of items(layer)) {
      const image = sprite(shape, size * scale, view.color(color), view.color(outline));
      const half = image.width / 2;
      pen.drawImage(image, Math.round(view.x(x) * scale - half), Math.round(view.y(y) * scale - half));
    }
  },

  Boxes(pen, view, layer) {
    for (const { x, y, width, height, color, outline, radius, hover } of items(layer)) {
      const [left, top] = [view.x(x - width / 2), view.y(y + height / 2)];
      const path = new Path2D();
      path.roundRect(left, top, view.x(x + width / 2) - left, view.y(y - height / 2) - top, radius);
      pen.fillStyle = view.color(color);
      pen.fill(path);
      if (outline) {
        pen.strokeStyle = view.color(outline);
        pen.stroke(path);
      }
      if (hover) view.hovers.push({ path, hover });
    }
  },

  Lines(pen, view, layer) {
    for (const { x, y, to_x, to_y, color, size, dashed } of items(layer)) {
      pen.beginPath();
      pen.moveTo(view.x(x), view.y(y));
      pen.lineTo(view.x(to_x), view.y(to_y));
      pen.setLineDash(dashed ? [6, 4] : []);
      pen.strokeStyle = view.color(color);
      pen.lineWidth = size;
      pen.stroke();
    }
  },

  Labels(pen, view, layer) {
    pen.textBaseline = "middle";
    for (const { x, y, text, color, size: wanted, align, bold, width } of items(layer)) {
      // On a small screen, text stops shrinking while it is still legible, unless it has to fit a width.
      const size = width ? wanted : Math.max(wanted, Math.min(wanted, 13) * (0.75 / view.zoom));
      pen.font = `${bold ? 600 : 400} ${size}px ${view.font}`;
      pen.fillStyle = view.color(color);
      pen.textAlign = align;
      const lines = text.split("\n");
      lines.forEach((line, i) => {
        const down = (i - (lines.length - 1) / 2) * size * 1.12;
        pen.fillText(line, view.x(x), view.y(y) + down, width ? view.x(width) - view.x(0) : undefined);
      });
    }
  },

  Patches(pen, view, { rows, columns, pixels }) {
    const grid = new OffscreenCanvas(columns, rows);
    grid.getContext("2d").putImageData(new ImageData(unpack(pixels), columns), 0, 0);
    const [left, top] = [view.x(-0.5), view.y(rows - 0.5)];
    pen.imageSmoothingEnabled = false;
    pen.drawImage(grid, left, top, view.x(columns - 0.5) - left, view.y(-0.5) - top);
  },
};
