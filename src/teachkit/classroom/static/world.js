// The last round: side 0 on the left and side 1 on the right, and higher for a better success rate.

function drawPerson(pen, seat, x, y, size, ink) {
  drawShape(pen, FORMS[seat % FORMS.length], x, y, size, COLORS[seat % COLORS.length], ink);
}

function drawWorld(canvas, room, you) {
  const pen = canvas.getContext("2d");
  const { width, height } = canvas;
  const ink = getComputedStyle(canvas).color;
  const up = (level) => height - 50 - (level / HEIGHTS) * (height - 135);
  const place = (seat, side, level) => {
    const across = 0.09 + 0.82 * (((seat + 1) * 0.6180339887) % 1);
    return side === 0 || side === 1 ? [((across + side) * width) / 2, up(level)] : [across * width, height - 34];
  };

  pen.clearRect(0, 0, width, height);
  pen.fillStyle = "rgba(0, 158, 115, 0.18)";
  if (room.last) pen.fillRect((room.history[room.history.length - 1] * width) / 2, 0, width / 2, height);
  pen.fillStyle = "#8a919a";
  pen.fillRect(width / 2 - 1, 0, 2, height);
  pen.fillStyle = "#e69f00";
  if (room.mean !== null) for (let x = 0; x < width; x += 20) pen.fillRect(x, up(room.mean), 12, 3);
  pen.fillStyle = ink;
  pen.font = "600 26px system-ui, sans-serif";
  pen.textAlign = "center";
  for (const side of [0, 1]) {
    pen.fillText(`Side ${side}${room.last ? `: ${room.last[side]}` : ""}`, ((2 * side + 1) * width) / 4, 36);
  }

  [...room.sides].forEach((side, seat) => {
    const [x, y] = place(seat, Number(side), room.heights.charCodeAt(seat) - 48);
    if (room.people[seat] === "a") drawShape(pen, "person", x, y, 17, "#8a919a");
    else if (seat !== you.seat) drawPerson(pen, seat, x, y, 19);
  });
  const [x, y] = place(you.seat, you.last && you.last.side, you.height);
  drawShape(pen, "circle", x, y, 66, getComputedStyle(document.body).backgroundColor, ink);
  drawPerson(pen, you.seat, x, y, 44, ink);

  const standing = room.mean === null || !you.played ? "" : you.height >= room.mean ? "at or above" : "below";
  canvas.setAttribute("aria-label", `The last round.${standing && ` Your success rate is ${standing} the mean.`}`);
}
